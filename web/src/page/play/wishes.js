// What the player asks for, as exchanges with the server.

import { entryOf, isAgainstComputer, runningGame } from "./seat.js";
import { isOver } from "./standing.js";
import { cellName, plainName, refusal, whyNot } from "./wording.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./seat.js").Choice} Choice */
/** @typedef {import("../board.js").Cell} Cell */
/** @template [Result=void] @typedef {import("./link.js").Exchange<Result>} Exchange */
/**
 * `name` is one that has been typed, which is meant whether or not its own button was pressed.
 * @typedef {{type: "choose", choice: Choice, name?: string} | {type: "enter", tournament: string, name?: string}
 *   | {type: "accept", name?: string, makesAccount?: boolean} | {type: "manage", tournament: string}
 *   | {type: "host", tournament: string, options: string, account?: string} | {type: "again" | "leave" | "withdraw"} | {type: "name", name: string}
 *   | {type: "register", name: string, isSure?: boolean} | {type: "login", name: string, key: string, isSure?: boolean}} MenuWish
 */
/** @typedef {{type: "move", cell: Cell} | {type: "hint" | "undo" | "resign" | "resignAndAccept"}} GameWish */
/** @typedef {{verb: "BEGIN" | "END" | "REMOVE", entrant?: string}} HostWish */

/** Sends a command, and tells the player of any refusal. @param {Tab} tab @param {string} command @returns {Exchange<import("./link.js").Answer>} */
function* ask(tab, command) {
  const answer = yield command;
  if (!answer.ok) tellRefusal(tab, command, answer);
  return answer;
}

/** That the server is unavailable holds only for this link. @param {Tab} tab @param {string} command @param {import("./link.js").Answer} answer */
function tellRefusal(tab, command, answer) {
  if (answer.words[0] === "unavailable") tab.aside = refusal(command, answer);
  else tab.tell(refusal(command, answer));
}

/** Carries out a wish that is for between games. @param {Tab} tab @param {MenuWish} wish @returns {Exchange} */
export function* betweenGames(tab, wish) {
  const { seat } = tab;
  // It may have waited for the link, which has then brought a game back.
  if (runningGame(seat)) return;
  switch (wish.type) {
    case "choose":
    case "enter":
      if (wish.name && !(yield* rename(tab, wish.name))) return;
      return void (yield* choose(tab, wish.type === "choose" ? wish.choice : entryOf(wish.tournament.trim())));
    case "accept":
      if (wish.name && !(yield* (wish.makesAccount ? register : rename)(tab, wish.name))) return;
      return yield* accept(tab);
    case "host":
      return yield* host(tab, wish);
    case "manage":
      tab.putResultAside();
      return tab.showEvent(wish.tournament);
    case "again":
      return yield* again(tab);
    case "leave":
      Object.assign(seat, { isWaiting: false, game: null });
      tab.showEvent(null);
      return void (yield* ask(tab, "LEAVE"));
    case "withdraw":
      if ((yield* ask(tab, `WITHDRAW ${seat.event}`)).ok) Object.assign(seat, { choice: null, isWaiting: false });
      tab.standingsDueAt = 0;
      return;
    case "name":
      return void (yield* rename(tab, wish.name));
    default:
      return yield* signIn(tab, wish);
  }
}

/** Carries out a wish that is for a running game. @param {Tab} tab @param {GameWish} wish @returns {Exchange} */
export function* inGame(tab, wish) {
  const { game } = tab.seat;
  if (wish.type === "move") {
    if (game && tab.isLegal(wish.cell)) {
      tab.legal = tab.hint = null;
      yield* ask(tab, `MOVE ${wish.cell.join(" ")}`);
    } else if (game) {
      tab.aside = whyNot(game, tab.legal, wish.cell);
    }
  } else if (wish.type === "hint") {
    const { ok, words, fields } = yield* ask(tab, "HINT");
    if (!ok) return;
    tab.hint = [Number(words[1]), Number(words[2])];
    tab.aside = `Try ${cellName(tab.hint)}.${fields.value === "unknown" ? "" : ` With best play this is a ${fields.value}.`}`;
  } else if (wish.type === "resignAndAccept") {
    if (tab.offer) tab.offer.isAccepted = true;
    yield* ask(tab, "RESIGN");
  } else {
    yield* ask(tab, wish.type === "undo" ? "UNDO" : "RESIGN");
  }
}

/** Carries out a command of the host's, during a game too. @param {Tab} tab @param {HostWish} wish @returns {Exchange} */
export function* asHost(tab, { verb, entrant = "" }) {
  yield* ask(tab, `${verb} ${tab.seat.event} ${entrant}`.trim());
  tab.standingsDueAt = 0;
}

/** Opens a tournament, with a new account for the host if it needs one. @param {Tab} tab @param {Extract<MenuWish, {type: "host"}>} wish @returns {Exchange} */
function* host(tab, { tournament, options, account }) {
  const { seat } = tab;
  if (account && !(yield* register(tab, account))) return;
  const answer = yield `HOST ${usable(tab, tournament)} ${options}`;
  if (!answer.ok) {
    // The answer to an earlier try may have been lost with its link.
    const isOwn = (yield "TOURNAMENTS").data.some(({ words, fields }) => fields.host && words[0] === tournament);
    tab.tell(isOwn ? `You host ${tournament} already. To change it, end it first.` : refusal("HOST", answer));
    if (!isOwn) return;
  }
  tab.putResultAside();
  // HOST takes a player out of any queue but a tournament's.
  seat.isWaiting &&= Boolean(seat.choice?.tournament);
  seat.hosted = [...new Set([tournament, ...seat.hosted])];
  tab.showEvent(null);
  tab.showEvent(tournament);
  tab.isCreating = false;
}

/** @param {Tab} tab @param {string} name @returns {Exchange<boolean>} whether the player now has an account */
function* register(tab, name) {
  if (!tab.seat.isLoggedIn) yield* signIn(tab, { type: "register", name, isSure: !tab.world.stored.account });
  return tab.seat.isLoggedIn;
}

/** Asks for a game of a new kind. @param {Tab} tab @param {Choice} choice @returns {Exchange<boolean>} */
function* choose(tab, choice) {
  const { seat } = tab;
  if (runningGame(seat)) return false;
  const before = seat.choice;
  tab.putResultAside();
  Object.assign(seat, { choice, isWaiting: false });
  const ok = tab.mayAsk ? (yield* ask(tab, choice.command)).ok : (seat.isWaiting = true);
  if (!ok && seat.choice === choice) seat.choice = before;
  // The name may now mean a newer tournament than the one on show.
  if (ok && isOver(tab.standings)) tab.showEvent(null);
  if (ok) tab.showEvent(choice.tournament ?? null);
  return ok;
}

/** Takes up what the address offers. @param {Tab} tab @returns {Exchange} */
export function* accept(tab) {
  const { offer } = tab;
  if (!offer) return;
  if (yield* choose(tab, offer.choice)) tab.dropOffer();
  else Object.assign(offer, { isAccepted: false, needsTap: true });
}

/** Asks for another game like the last, which stays on show meanwhile. @param {Tab} tab @returns {Exchange} */
export function* again(tab) {
  const { seat } = tab;
  const { choice, game, isWaiting } = seat;
  if (!tab.mayAsk) return void (seat.isWaiting = true);
  // AGAIN swaps sides against the house, but the server forgets it with the player.
  const swaps = choice && isAgainstComputer(seat) && !choice.command.includes("side=");
  tab.hasAsked = true;
  const command = `${choice?.command || "AGAIN"}${swaps ? ` side=${game?.side === "X" ? "O" : "X"}` : ""}`;
  const answer = yield command;
  const { ok, words } = answer;
  // The standings will say why a tournament is over.
  if (!ok && !(seat.event && words[0] === "not-found")) tellRefusal(tab, command, answer);
  // A server that is stopping will be asked again when it is back.
  if (!ok) seat.isWaiting = (isWaiting || Boolean(choice?.tournament)) && words[0] === "unavailable";
  if (!ok && game) tab.refusedAfter = game.id;
}

/** Finds out whether a tournament is a ladder, whose rows have ratings. @param {Choice} choice @returns {Exchange} */
export function* learnKind(choice) {
  const { data } = yield `STANDINGS ${choice.tournament}`;
  choice.isLadder = !data.length || data.some(({ fields }) => fields.rating);
}

/** The name that a typed one comes to. @param {Tab} tab @param {string} typed */
function usable(tab, typed) {
  const name = plainName(typed);
  if (!name) tab.tell("A name needs at least one letter from A to Z, or a digit.");
  return name;
}

/** @param {Tab} tab @param {string} typed @returns {Exchange<boolean>} whether the player now has that name */
function* rename(tab, typed) {
  const name = usable(tab, typed);
  if (!name || name === tab.seat.name) return Boolean(name);
  if (!(yield* ask(tab, `NAME ${name}`)).ok) return false;
  tab.seat.name = name;
  tab.store("name", name);
  if (name === typed.trim()) tab.news.push(`You are now ${name}.`);
  else tab.tell(`A name cannot have spaces, accents or most punctuation, so you are ${name}.`);
  return true;
}

/** @param {Tab} tab @param {Extract<MenuWish, {type: "register" | "login"}>} wish @returns {Exchange} */
function* signIn(tab, wish) {
  const name = usable(tab, wish.name);
  // People paste their whole line of the operator's list.
  const key = wish.type === "login" ? (wish.key.trim().split(/\s+/).pop() ?? "") : "";
  const stored = tab.world.stored.account;
  const lostAccount = stored && stored.key !== key ? stored : null;
  if (!name) return;
  if (!wish.isSure && (lostAccount || (wish.type === "register" && name !== wish.name.trim()))) {
    tab.doubt = { wish: { ...wish, name, isSure: true }, lostAccount };
    return;
  }
  const answer = yield* ask(tab, wish.type === "login" ? `LOGIN ${name} ${key}` : `REGISTER ${name}`);
  if (!answer.ok) return;
  Object.assign(tab.seat, { name: answer.words[1], token: null, isLoggedIn: true, score: null });
  tab.store("account", { name: tab.seat.name, key: answer.fields.key ?? key });
  tab.hasNewKey = wish.type === "register";
  // The new key is on show, and should be written down before the game.
  if (tab.offer && tab.hasNewKey) tab.offer.needsTap = true;
  tab.news.push(`You are now ${tab.seat.name}.`);
}
