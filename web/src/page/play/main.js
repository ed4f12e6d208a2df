// The play page's DOM: what the player does becomes events of the `Tab`, and its state is drawn.

import { UNREACHABLE, get, wait } from "../api.js";
import { find, html, onAction, show, update } from "../dom.js";
import { pauseAfterScene, sceneLoader } from "../projector.js";
import { markWideTables } from "../table.js";
import { prepareSound } from "./attention.js";
import { eventView, hostButtons } from "./event.js";
import { gameView, seats, waitingView } from "./game.js";
import { cursor, steer, tap } from "./grid.js";
import { hostFormView, hosting, hostingWish } from "./host-form.js";
import { chosenOptions, chosenSide, menuView, noteSetting, valueOf } from "./menu.js";
import { clashView, doubtView, elsewhereView, ownInvitationView } from "./questions.js";
import { isAgainstComputer, optionWords, runningGame } from "./seat.js";
import { dispatch, randomWord, start, tab } from "./shell.js";

/** @typedef {import("../board.js").Cell} Cell */
/** @typedef {import("./menu.js").Site} Site */

const CLOCK_MS = 100;
const SITE_MS = 3000;
const SCENE_MS = 500;
/** After this long, a tap on a button that has asked "Really?" is a first tap again. */
const DOUBT_MS = 15000;
/** A second tap within this time is the rest of a double tap, whatever has come to lie under it. */
const DOUBLE_TAP_MS = 400;
/** @type {Record<string, string | undefined>} */
const TROUBLES = {
  idle: "",
  full: "The server is full. Trying again…",
  store: "The server cannot log you in just now. Trying again…",
  shutdown: "The server has stopped. Waiting for it to come back…",
  replaced: "You are playing on another device, or your key has been withdrawn. ",
};

/** The action that a second tap would carry out. */
let doubted = "";
let doubtTimer = 0;
let wasTouch = false;
/** The game, or else the view, that was last drawn. */
let drawn = "";
/** The hint that the cursor was last put on. @type {Cell | null} */
let shownHint = null;
/** What the server offers. Until it has said, nothing is offered that it might refuse. @type {Site} */
const site = { url: null, can_log_in: false, can_register: false, perfect_cells: 0, tournaments: [] };
/** What the room sees of the tournament that this player hosts. @type {import("../projector.js").Scene | null} */
let scene = null;

/** @param {import("./wishes.js").MenuWish} wish */
const wishFor = (wish) => dispatch({ type: "menu", wish });
/** @param {import("./wishes.js").GameWish} wish */
const play = (wish) => dispatch({ type: "game", wish });

/** Whether the form of a clicked button, if it has one, is filled in. @param {MouseEvent} event */
const isFilledIn = ({ target }) => !(target instanceof HTMLButtonElement) || (target.form?.reportValidity() ?? true);

function typedName() {
  const field = document.querySelector("[data-key=name] input");
  return field instanceof HTMLInputElement ? field.value.trim() : "";
}

/** @param {string} verb @param {URLSearchParams} options @param {string} [invitation] */
const choose = (verb, options, invitation) =>
  wishFor({
    type: "choose",
    choice: { command: `${verb}${optionWords(options)}${chosenSide()}`, invitation },
    name: typedName(),
  });

/** @param {Cell} cell */
function move(cell) {
  if (tab.isLegal(cell)) cursor.isAimed = false;
  play({ type: "move", cell });
}

/** Tells whether this is the second tap on something that cannot be undone. @param {string} action */
function isConfirmed(action) {
  doubted = doubted === action ? "" : action;
  clearTimeout(doubtTimer);
  doubtTimer = setTimeout(() => doubted && isConfirmed(doubted) && render(), DOUBT_MS);
  if (doubted) render();
  return !doubted;
}

async function share() {
  const field = /** @type {HTMLInputElement} */ (find("#invitation"));
  if ("share" in navigator) return navigator.share({ url: field.value }).catch(() => {});
  // The newer clipboard is not there on a classroom's plain HTTP.
  field.select();
  tab.aside = document.execCommand("copy") ? "The link is copied." : "Copy the link above.";
  render();
}

const focusCursor = () => find(".cell[tabindex='0']")?.focus({ preventScroll: true });

/** @type {Record<string, (data: DOMStringMap, event: MouseEvent) => unknown>} */
const ACTIONS = {
  computer: ({ level }) => choose(`BOT ${level}`, chosenOptions("computer", tab.seat)),
  anyone: () => choose("PLAY", chosenOptions("anyone", tab.seat)),
  friend() {
    const options = new URLSearchParams([["room", randomWord()], ...chosenOptions("friend", tab.seat)]);
    choose("PLAY", options, String(options));
  },
  enter: ({ name = "" }, event) => isFilledIn(event) && wishFor({ type: "enter", tournament: name, name: typedName() }),
  accept: ({ account }, event) =>
    isFilledIn(event) && wishFor({ type: "accept", name: typedName(), makesAccount: Boolean(account) }),
  again: () => wishFor({ type: "again" }),
  leave: () => wishFor({ type: "leave" }),
  withdraw: () => isConfirmed("withdraw") && wishFor({ type: "withdraw" }),
  share,

  openForm: () => dispatch({ type: "form", isOpen: true }),
  closeForm: () => dispatch({ type: "form", isOpen: false }),
  host: (_, event) => isFilledIn(event) && wishFor(hostingWish(site)),
  manage: ({ name = "" }) => wishFor({ type: "manage", tournament: name }),
  begin: () => dispatch({ type: "host", wish: { verb: "BEGIN" } }),
  end: () => isConfirmed("end") && dispatch({ type: "host", wish: { verb: "END" } }),
  remove: ({ name }) =>
    isConfirmed(`remove ${name}`) && dispatch({ type: "host", wish: { verb: "REMOVE", entrant: name } }),

  cell({ cell = "" }, { detail }) {
    const wanted = /** @type {Cell} */ (cell.split(",").map(Number));
    // A click that a key or a screen reader has made has no detail.
    const isMeant = tap(wanted, wasTouch && detail > 0);
    if (isMeant || !tab.isLegal(wanted)) return move(wanted);
    tab.aside = "";
    render();
  },
  nudge({ arrow = "" }) {
    cursor.isAimed = tab.seat.game !== null && steer(tab.seat.game, arrow);
    tab.aside = "";
    render();
  },
  confirm: () => cursor.isAimed && move(cursor.cell),
  hint() {
    focusCursor();
    play({ type: "hint" });
  },
  review: focusCursor,
  undo: () => play({ type: "undo" }),
  resign: () => (isAgainstComputer(tab.seat) || isConfirmed("resign")) && play({ type: "resign" }),
  resignAndAccept: () => play({ type: "resignAndAccept" }),

  decline: () => dispatch({ type: "decline" }),
  playHere: () => dispatch({ type: "playHere" }),
  beSecond: () => dispatch({ type: "beSecond" }),
  yes: () => dispatch({ type: "answer", isYes: true }),
  no: () => dispatch({ type: "answer", isYes: false }),
  logOut: () => isConfirmed("logOut") && dispatch({ type: "logOut" }),
};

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

/** Takes a click on a form's button. Enter in a field clicks the first, and old Safari names no submitter. @param {MouseEvent} event */
function submit(event) {
  const button = event.target instanceof Element && event.target.closest("[type=submit]:not([data-action])");
  if (!(button instanceof HTMLButtonElement) || !button.form?.reportValidity()) return;
  event.preventDefault();
  const form = new FormData(button.form);
  const [name, key] = ["name", "key"].map((field) => String(form.get(field) ?? ""));
  if (button.value === "ENTER") wishFor({ type: "enter", tournament: name, name: typedName() });
  else if (button.value === "LOGIN") wishFor({ type: "login", name, key });
  else wishFor({ type: button.value === "REGISTER" ? "register" : "name", name });
}

function listen() {
  onAction(ACTIONS);
  ignoreDoubleTaps();
  document.addEventListener("click", submit);
  addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pointerdown", ({ pointerType }) => (wasTouch = pointerType === "touch"));
  addEventListener("keydown", (event) => {
    const game = tab.view === "game" ? tab.seat.game : null;
    const isOnBoard = event.target instanceof Element && event.target.matches(".cell, main, body");
    if (!game || !isOnBoard || event.altKey || event.ctrlKey || event.metaKey || !steer(game, event.key)) return;
    event.preventDefault();
    render();
    focusCursor();
  });
  addEventListener("click", prepareSound);
  addEventListener("input", ({ target }) => {
    const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (!isField || target.form?.id !== "hosting") return;
    hosting[target.name] = valueOf(target);
    render();
  });
  addEventListener("change", ({ target }) => {
    const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (!isField || target.form?.id !== "settings") return;
    noteSetting(target);
    render();
  });
}

/** Moves the cursor as a change of game, turn or view requires, and tells whether the view is new. */
function followChange() {
  const game = tab.view === "game" ? tab.seat.game : null;
  const [before, now] = [drawn, game ? `${game.id} ${game.moves.length} ${game.result !== null}` : tab.view];
  const isNewView = now.split(" ")[0] !== before.split(" ")[0];
  drawn = now;
  if (now !== before) {
    doubted = "";
    tab.hint = null;
    if (game && isNewView) cursor.cell = [game.setup.rows >> 1, game.setup.cols >> 1];
    if (isNewView && !game?.moves.length) cursor.hasPad = false;
    if (isNewView || game?.result) cursor.isAimed = false;
  }
  return isNewView;
}

function currentView() {
  const { view, doubt, seat } = tab;
  if (view === "ownInvitation") return ownInvitationView();
  if (view === "elsewhere") return elsewhereView(tab);
  if (view === "clash") return clashView(tab);
  if (doubt) return doubtView(doubt);
  if (view === "hosting") return hostFormView(tab, site);
  if (view === "event") return eventView(tab, scene, doubted);
  if (view === "game" && seat.game) {
    const buttons = seat.choice?.tournament && tab.standings?.isHosted ? hostButtons(tab.standings, doubted) : [];
    const controls = buttons.length > 0 && html("div", { class: "host-controls", "data-key": "controls" }, buttons);
    return gameView(tab, seat.game, doubted === "resign", controls);
  }
  if (view === "waiting" && seat.choice) return waitingView(tab, seat.choice, site.url);
  return menuView(tab, site, doubted === "logOut");
}

function pageTitle() {
  const game = tab.holdsSeat && runningGame(tab.seat);
  if (game && tab.legal) return "Your move";
  return game && tab.seat.choice?.tournament && game.moves.length < 2 ? "Your game is ready" : "play";
}

function render() {
  const isNewView = followChange();
  const newHint = tab.hint !== shownHint && tab.hint;
  shownHint = tab.hint;
  if (newHint) Object.assign(cursor, { cell: newHint, isAimed: cursor.hasPad });
  show(currentView());
  markWideTables();
  if (isNewView) scrollTo(0, 0);
  // The button that had the focus may have gone with the change.
  const hasLostFocus = document.activeElement === document.body;
  if (tab.view === "game" && (isNewView || newHint || hasLostFocus)) focusCursor();
  else if (isNewView) find("main").focus({ preventScroll: true });
  if (tab.hasNewKey) document.querySelector("#key")?.setAttribute("open", "");
  tab.hasNewKey = false;

  const { trouble } = tab.link;
  const text = trouble && (TROUBLES[trouble] ?? UNREACHABLE);
  const retry = trouble === "replaced" && html("button", { "data-action": "playHere" }, "Play here");
  update(find("#offline"), html("p", {}, text || null, retry));
  document.title = `${pageTitle()} · noughts`;
  if (tab.news.length) find("#announcer").textContent = tab.news.splice(0).join(" ").trim();
}

/** @param {string} path @returns {Promise<Partial<Site>>} nothing, if the server does not answer */
const ask = (path) => get(path).catch(() => ({}));

async function lookAround() {
  if (tab.view !== "game" || !site.perfect_cells) Object.assign(site, await ask("join"));
  if (tab.view === "menu" && !document.hidden)
    site.tournaments = (await ask("overview")).tournaments ?? site.tournaments;
  if (tab.view !== "game") render();
  setTimeout(lookAround, SITE_MS);
}

/** Keeps the host's view of the room fresh. A private tournament has no such view. */
async function followScene() {
  let path = "";
  let load = sceneLoader(path);
  for (;;) {
    const { standings, seat } = tab;
    const wanted = standings?.isHosted && tab.view === "event" && `tournaments/${seat.event}/${standings.fields.id}`;
    if (wanted && !document.hidden) {
      if (wanted !== path) load = sceneLoader((path = wanted));
      scene = await load().catch(() => scene);
      render();
    }
    await wait(wanted && scene ? Math.min(SITE_MS, pauseAfterScene(scene)) : SCENE_MS);
  }
}

listen();
start((isIdle) => (isIdle && tab.holdsSeat) || render());
lookAround();
followScene();
setInterval(() => {
  const game = tab.view === "game" && tab.seat.game;
  // The server's clocks run on while it cannot be reached, unless it has stopped.
  if (game && tab.clocks && tab.link.trouble !== "shutdown")
    update(find(".seats"), html("div", {}, seats(tab, game, Date.now())));
}, CLOCK_MS);
