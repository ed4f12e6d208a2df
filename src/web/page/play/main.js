// Play in the page: what the player does becomes commands, and what the server says is drawn.

import { find, html, onAction, show, update } from "../dom.js";
import { Connection, LinkLost } from "./connection.js";
import { gameView, isAgainstComputer, seats, waitingView } from "./game.js";
import { cursor, isLegal, steer, tap } from "./grid.js";
import { chosenOptions, chosenSide, menuView, noteSetting } from "./menu.js";
import { cellName, entryOf, follow, hasTimedOut, passing, state } from "./state.js";
import { restore, save } from "./storage.js";

/** @typedef {import("./state.js").Choice} Choice */
/** @typedef {import("../board.js").Cell} Cell */

const CLOCK_MS = 100;
const TOURNAMENTS_MS = 3000;
/** How long a tournament's result is on show before the next game is asked for. */
const BETWEEN_GAMES_MS = 4000;
/** A second tap within this time is the rest of a double tap, whatever has come to lie under it. */
const DOUBLE_TAP_MS = 400;
/** All that an invitation may ask of a game. */
const INVITATION_OPTIONS = ["room", "size", "k", "rules", "tiebreak", "turn", "clock", "rated"];
/** @type {Record<string, string | undefined>} */
const TROUBLES = {
  idle: "",
  full: "The server is full. Trying again…",
  shutdown: "The server has stopped. Waiting for it to come back…",
  replaced: "You are playing in another tab or on another device, or your key has been withdrawn. ",
};

/** Where a refusal's own text is about what to type at a terminal. @type {Record<string, string | undefined>} */
const REFUSALS = {
  "LOGIN denied": "That is not the key of that name.",
  "NAME name-taken": "Somebody else has that name. If it is your account, log in.",
  "ENTER not-found": "No tournament of that name is open.",

  "PLAY denied": "A rated game needs an account. Make one, or log in.",
};

const connection = new Connection({ greet, take: (line) => isGreeted && follow(line), settle: render });
/** Until then, the server may speak of a game that was never asked for. */
let isGreeted = false;
/** The action that a second tap would carry out. */
let doubted = "";
let wasTouch = false;
/** The game, or else the view, that was last drawn. */
let drawn = "";
/** The address that works from other machines. @type {string | null} */
let site = null;
/** @type {import("../tournaments.js").Summary[]} */
let tournaments = [];

/** @returns {import("./menu.js").Account | null} */
const savedAccount = () => JSON.parse(localStorage.getItem("account") ?? "null");

/** @param {URLSearchParams} options */
const words = (options) => [...options].map(([key, value]) => ` ${key}=${value}`).join("");

/** A tournament or a rated game waits for a tap, as one may first want a name or a login. */
function offerInAddress() {
  const query = new URLSearchParams(location.search);
  const tournament = query.get("enter");
  if (tournament)
    return {
      text: `Enter the tournament ${tournament}. Choose your name first; a ladder needs an account.`,
      needsTap: true,
      choice: entryOf(tournament),
    };
  if (!query.has("room")) return null;
  const options = new URLSearchParams(
    [...query].filter(([key, value]) => INVITATION_OPTIONS.includes(key) && /^[\w.+-]+$/.test(value)),
  );
  /** @type {Choice} */
  const choice = { command: `PLAY${words(options)}`, invitation: String(options), isInvited: true };
  return {
    text: options.has("rated") ? "A rated game against a friend, for accounts." : "A game against a friend.",
    needsTap: options.has("rated"),
    choice,
  };
}

let offer = offerInAddress();

function dropOffer() {
  offer = null;
  history.replaceState(null, "", location.pathname);
}

/** Takes this tab's seat back, or else logs in, or else is a guest who can come back. */
async function identify() {
  const resumed = state.token ? await connection.ask(`RESUME ${state.token}`) : null;
  if (resumed?.ok) return void (state.name = resumed.words[1]);

  const account = savedAccount();
  const login = account && (await connection.ask(`LOGIN ${account.name} ${account.key}`));
  state.isLoggedIn = login?.ok ?? false;
  state.token = null;
  if (login?.ok) return void (state.name = login.words[1]);
  if (login) passing.notice = `You could not be logged in as ${account?.name}, and play as a guest.`;

  state.token = (await connection.ask("TOKEN")).words[1];
  const name = localStorage.getItem("name");
  if (name && !(await connection.ask(`NAME ${name}`)).ok)
    passing.notice ||= `Somebody else, or another tab, is ${name} just now.`;
  // RESUME of one's own token tells one's name, whatever became of that.
  state.name = (await connection.ask(`RESUME ${state.token}`)).words[1];
}

async function greet() {
  const wasWaiting = state.isWaiting;
  isGreeted = passing.isGameConfirmed = false;
  // LEAVE keeps the server from pairing this link unasked.
  await Promise.all([connection.ask("MODE display"), connection.ask("LEAVE")]);
  isGreeted = true;
  await identify();
  // By its answer, all has been said of any game that is under way.
  await connection.ask("PING");
  if (state.game && !state.game.result) state.game.ownName ||= state.name;

  if (state.game && !state.game.result && !passing.isGameConfirmed) {
    Object.assign(state, { game: null, isWaiting: false });
    passing.notice ||= "Your game ended while you were away, or was lost when the server restarted.";
  }
  if (state.game && !state.game.result) return;
  if (offer && !offer.needsTap) await choose(offer.choice);
  else if (wasWaiting && state.isWaiting && state.choice) await choose(state.choice, state.game);
}

/** These are refused for several causes. The first sentence names it, and the rest is what to type. @param {string} command @param {string} text */
const withoutAdvice = (command, text) => (/^(ENTER|REGISTER) /.test(command) ? text.replace(/\. .*/, ".") : text);

/** Sends a command, and shows the player any refusal. @param {string} command */
async function send(command) {
  passing.notice = "";
  const answer = await connection.ask(command);
  const {
    ok,
    text,
    words: [code],
  } = answer;
  if (!ok)
    passing.notice =
      REFUSALS[`${command.split(" ")[0]} ${code}`] ?? withoutAdvice(command, text[0].toUpperCase() + text.slice(1));
  return answer;
}

/** @param {Choice} choice @param {import("./state.js").Game | null} onShow the game that stays on show meanwhile */
async function choose(choice, onShow = null) {
  // A name that has been typed is meant, whether or not its button was pressed.
  const typed = document.querySelector("[data-key=name] input");
  if (
    typed instanceof HTMLInputElement &&
    typed.value.trim() &&
    !(await submit("NAME", new FormData(typed.form ?? undefined)))
  )
    return;
  const before = state.choice;
  Object.assign(state, { choice, isWaiting: false, game: onShow });
  if ((await send(choice.command)).ok) dropOffer();
  else state.choice = before?.command === choice.command ? null : before;
}

/** @param {Cell} cell */
async function move(cell) {
  const { game } = state;
  if (!game || !isLegal(game, cell))
    return void passing.news.push(game?.legal ? "That cell cannot be taken." : "It is not your move.");
  game.legal = null;
  Object.assign(cursor, { isAimed: false, hint: null });
  await send(`MOVE ${cell.join(" ")}`);
}

async function again() {
  const { choice, game } = state;
  // AGAIN swaps sides against the house, but the server forgets it with the player.
  if (game && isAgainstComputer(game) && choice) {
    const side = choice.command.includes("side=") ? "" : ` side=${game.side === "X" ? "O" : "X"}`;
    await send(choice.command + side);
  } else {
    await send(choice?.command ?? "AGAIN");
  }
}

/** @param {string} command @param {FormData} form @returns {Promise<boolean>} whether the player now has that name */
async function submit(command, form) {
  const name = String(form.get("name")).trim().replace(/\s+/g, "_");
  if (command === "ENTER") return choose(entryOf(name)).then(() => false);
  if (command === "NAME" && name === state.name) return true;
  // People paste their whole line of the operator's list.
  const key = String(form.get("key") ?? "")
    .trim()
    .split(/\s+/)
    .pop();
  const answer = await send(`${command} ${name} ${key}`);
  if (!answer.ok) return false;

  state.name = answer.words[1];
  if (state.game && !state.game.result) state.game.ownName = state.name;
  passing.news.push(`You are now ${state.name}.`);
  if (command === "NAME") {
    localStorage.setItem("name", state.name);
  } else {
    localStorage.setItem("account", JSON.stringify({ name: state.name, key: answer.fields.key ?? key }));
    Object.assign(state, { token: null, isLoggedIn: true });
    render();
    document.querySelector("#key")?.toggleAttribute("open", command === "REGISTER");
  }
  return true;
}

/** Tells whether this is the second tap on something that cannot be undone. @param {string} action */
function isConfirmed(action) {
  doubted = doubted === action ? "" : action;
  if (doubted) render();
  return !doubted;
}

/** Swallows the second of two quick taps on one spot, unless both are on the board. */
function ignoreDoubleTaps() {
  let last = { at: -Infinity, x: 0, y: 0, isCell: false };
  addEventListener(
    "click",
    (event) => {
      const control = event.target instanceof Element && event.target.closest("button, summary");
      if (!control || event.detail === 0 || control.matches("[data-arrow]")) return;
      const tap = { at: event.timeStamp, x: event.x, y: event.y, isCell: control.matches(".cell") };
      if (
        tap.at - last.at < DOUBLE_TAP_MS &&
        Math.hypot(tap.x - last.x, tap.y - last.y) < 20 &&
        !(tap.isCell && last.isCell)
      ) {
        event.preventDefault();
        event.stopPropagation();
      } else {
        last = tap;
      }
    },
    { capture: true },
  );
}

async function share() {
  const field = /** @type {HTMLInputElement} */ (find("#invitation"));
  if ("share" in navigator) return navigator.share({ url: field.value }).catch(() => {});
  // The newer clipboard is not there on a classroom's plain HTTP.
  field.select();
  passing.notice = document.execCommand("copy") ? "The link is copied." : "Copy the link above.";
}

/** What the player does that needs the server. @type {Record<string, (data: DOMStringMap) => unknown>} */
const COMMANDS = {
  computer: ({ level }) => choose({ command: `BOT ${level}${words(chosenOptions("computer"))}${chosenSide()}` }),
  anyone: () => choose({ command: `PLAY${words(chosenOptions("anyone"))}${chosenSide()}` }),
  friend() {
    const room = [...crypto.getRandomValues(new Uint8Array(10))].map((byte) => (byte % 36).toString(36)).join("");
    const options = new URLSearchParams([["room", room], ...chosenOptions("friend")]);
    return choose({ command: `PLAY${words(options)}${chosenSide()}`, invitation: String(options) });
  },
  enter: ({ name = "" }) => choose(entryOf(name)),
  accept: () => offer && choose(offer.choice),
  confirm: () => cursor.isAimed && move(cursor.cell),
  again,
  undo: () => send("UNDO"),
  async hint() {
    const {
      ok,
      words: [, row, col],
      fields,
    } = await send("HINT");
    if (!ok) return;
    cursor.hint = cursor.cell = [Number(row), Number(col)];
    cursor.isAimed = cursor.hasPad;
    passing.notice = `Try ${cellName(cursor.hint)}.${fields.value === "unknown" ? "" : ` With best play this is a ${fields.value}.`}`;
  },
  async leave() {
    await send("LEAVE");
    Object.assign(state, { isWaiting: false, game: state.game?.result ? null : state.game });
  },
  // Waiting for the link is all that it does.
  reconnect() {},
};

/** Does something once there is a link, and draws what has come of it. @param {() => unknown} action */
async function act(action) {
  try {
    await connection.ready();
    await action();
  } catch (error) {
    if (!(error instanceof LinkLost)) throw error;
  }
  render();
}

function listen() {
  const commands = Object.entries(COMMANDS).map(([name, command]) => [
    name,
    (/** @type {DOMStringMap} */ data) => act(() => command(data)),
  ]);
  onAction({
    ...Object.fromEntries(commands),
    cell({ cell = "" }, { detail }) {
      const wanted = /** @type {Cell} */ (cell.split(",").map(Number));
      // A click that a key or a screen reader has made has no detail.
      if (tap(wanted, wasTouch && detail > 0)) act(() => move(wanted));
      else render();
    },
    nudge({ arrow = "" }) {
      cursor.isAimed = state.game !== null && steer(state.game, arrow);
      render();
    },
    resign() {
      if ((state.game && isAgainstComputer(state.game)) || isConfirmed("resign")) act(() => send("RESIGN"));
    },
    withdraw() {
      if (isConfirmed("withdraw"))
        act(() =>
          send(`WITHDRAW ${state.choice?.tournament}`).then(() =>
            Object.assign(state, { choice: null, isWaiting: false }),
          ),
        );
    },
    share: () => share().then(render),
    decline() {
      dropOffer();
      render();
    },
    logOut() {
      if (!isConfirmed("logOut")) return;
      localStorage.removeItem("account");
      passing.news.push("You are logged out.");
      if (state.isLoggedIn) connection.open();
      render();
    },
  });
  ignoreDoubleTaps();
  addEventListener("pointerdown", ({ pointerType }) => (wasTouch = pointerType === "touch"));
  addEventListener("keydown", (event) => {
    const isOnBoard = event.target instanceof Element && event.target.matches(".cell, main, body");
    if (!state.game || !isOnBoard || event.altKey || event.ctrlKey || event.metaKey || !steer(state.game, event.key))
      return;
    event.preventDefault();
    render();
    focusCursor();
  });
  addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || target.form?.id !== "settings")
      return;
    noteSetting(target);
    render();
  });
  addEventListener("submit", (event) => {
    event.preventDefault();
    const { target, submitter } = event;
    if (target instanceof HTMLFormElement && submitter instanceof HTMLButtonElement)
      act(() => submit(submitter.value, new FormData(target)));
  });
}

const focusCursor = () => find(".cell[tabindex='0']").focus({ preventScroll: true });

/** Follows up on a change of game, turn or view. @param {string} now */
function noteChange(now) {
  const { game } = state;
  const [isNewView, before] = [now.split(" ")[0] !== drawn.split(" ")[0], drawn];
  drawn = now;
  if (now === before) return false;
  doubted = "";
  cursor.hint = null;
  if (game && isNewView) Object.assign(cursor, { cell: [game.setup.rows >> 1, game.setup.cols >> 1], isAimed: false });
  if (isNewView && !game?.moves.length) cursor.hasPad = false;
  if (game?.result) cursor.isAimed = false;
  if (game?.result && state.choice?.tournament && !hasTimedOut(game)) {
    setTimeout(() => drawn === now && !state.isWaiting && state.choice?.command && act(again), BETWEEN_GAMES_MS);
  }
  return isNewView;
}

function render() {
  const { game, choice } = state;
  const isWaiting = !game && state.isWaiting && choice;
  const isNewView = noteChange(
    game ? `${game.id} ${game.moves.length} ${game.result !== null}` : isWaiting ? "waiting" : "menu",
  );
  show(
    game
      ? gameView(game, doubted === "resign", performance.now())
      : isWaiting
        ? waitingView(choice, site, doubted === "withdraw")
        : menuView(savedAccount(), tournaments, offer, doubted === "logOut"),
  );
  if (isNewView) {
    scrollTo(0, 0);
    if (game) focusCursor();
    else find("main").focus({ preventScroll: true });
  }

  const { trouble } = connection;
  const text = trouble && (TROUBLES[trouble] ?? "The server cannot be reached. Reconnecting…");
  update(
    find("#offline"),
    html("p", {}, text || null, trouble === "replaced" && html("button", { "data-action": "reconnect" }, "Play here")),
  );
  document.title = game?.legal ? "Your move · noughts" : "play · noughts";
  if (passing.news.length) find("#announcer").textContent = passing.news.splice(0).join(" ").trim();
  save();
}

/** @param {string} path */
const get = (path) => fetch(`/api/${path}`).then((response) => response.json());

async function lookAround() {
  if (drawn === "menu" && !document.hidden)
    tournaments = (await get("overview").catch(() => null))?.tournaments ?? tournaments;
  if (!state.game) site = (await get("join").catch(() => null))?.url ?? site;
  if (!state.game) render();
  setTimeout(lookAround, TOURNAMENTS_MS);
}

await restore();
listen();
connection.open();
render();
lookAround();
setInterval(() => {
  if (state.game && passing.clocks && !connection.trouble)
    update(find(".seats"), html("div", {}, seats(state.game, performance.now())));
}, CLOCK_MS);
