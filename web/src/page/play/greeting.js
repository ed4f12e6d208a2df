// What is said on each new link: who the player is, and what has become of their game.

import { end } from "./events.js";
import { cellsOf, roomOf, runningGame } from "./seat.js";
import { lastResult } from "./wording.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./seat.js").Game} Game */
/** @template [Result=void] @typedef {import("./link.js").Exchange<Result>} Exchange */

/** @param {Tab} tab @returns {Exchange} */
export function* greet(tab) {
  const { seat } = tab;
  tab.link.send("MODE display", null);
  // This keeps the server from pairing the link unasked. What it says before is of no game of ours.
  yield "LEAVE";
  tab.isListening = true;
  if (!(yield* identify(tab))) return tab.link.lose("store", tab.world.random);
  // By its answer, all has been said of any game that is under way.
  tab.listed = (yield "TOURNAMENTS").data;
  const hosted = tab.listed.filter(({ fields }) => fields.host).map(({ words }) => words[0]);
  // A host who comes back to a tournament that is over still sees it as the host.
  seat.hosted = [...new Set([...hosted, ...seat.hosted.filter((name) => name === seat.event)])];
  tab.standingsDueAt = 0;

  const [game, overtaken] = [runningGame(seat), tab.unsettled];
  if (game && !tab.isGameConfirmed) {
    const result = yield* lookUp(tab, game);
    // Another game may have begun meanwhile, and this one is then overtaken.
    if (game === runningGame(seat) && result) {
      end(tab, game, result);
    } else if (game === runningGame(seat)) {
      // Two friends find each other again by their invitation.
      Object.assign(seat, { game: null, isWaiting: Boolean(seat.choice?.invitation) });
      tab.tell(`The server has no result of your game against ${game.opponent}. A restart may have ended it.`);
    }
  } else if (overtaken) {
    const result = yield* lookUp(tab, overtaken);
    if (result) tab.tell(lastResult(overtaken.opponent, result));
    tab.unsettled = null;
  }
  tab.link.greeted();
}

/**
 * Takes the player's seat back, by their key or their token, or else makes them a guest who can come back.
 * @param {Tab} tab @returns {Exchange<boolean>} false if it must be tried again
 */
function* identify(tab) {
  const { seat } = tab;
  const { account, name } = tab.world.stored;
  const isBusyGuest = seat.token && (runningGame(seat) || seat.isWaiting);
  if (isBusyGuest && (yield* resume(tab))) return true;

  if (account) {
    const login = yield `LOGIN ${account.name} ${account.key}`;
    if (login.ok) {
      Object.assign(seat, { name: login.words[1], token: null, isLoggedIn: true });
      return true;
    }
    // Going on as a guest would give the game up.
    if (login.words[0] === "unavailable" && seat.isLoggedIn && runningGame(seat)) return false;
    tab.tell(`You could not be logged in as ${account.name}, and play as a guest.`);
  }
  seat.isLoggedIn = false;
  if (seat.token && !isBusyGuest && (yield* resume(tab))) return true;

  seat.token = (yield "TOKEN").words[1];
  if (name && !(yield `NAME ${name}`).ok) tab.tell(`Somebody else is using the name ${name}.`);
  // RESUME of one's own token tells one's name, whatever became of that.
  return yield* resume(tab);
}

/** @param {Tab} tab @returns {Exchange<boolean>} */
function* resume({ seat }) {
  const { ok, words } = yield `RESUME ${seat.token}`;
  if (ok) seat.name = words[1];
  return ok;
}

/**
 * Asks the store how a game ended, as the server's memory of it goes with a restart. It also completes its moves.
 * @param {Tab} tab @param {Game} game @returns {Exchange<import("./seat.js").Result | null>}
 */
function* lookUp({ seat }, game) {
  const room = roomOf(seat.choice);
  const [record] = (yield `RECORD ${game.id}${room ? ` room=${room}` : ""}`).data;
  if (!record) return null;
  const { result: winner = "NONE", reason = "", moves, rated } = record.fields;
  const you = { DRAW: "draw", NONE: "none", [game.side]: "win" }[winner] ?? "loss";
  const tournament = seat.choice?.tournament;
  const isUnsaved = game.isRated && !rated && !tournament && you !== "none";

  let rating;
  if (tournament) {
    const { data } = yield `STANDINGS ${tournament}`;
    rating = data.find(({ words }) => words[1] === game.ownName)?.fields.rating;
  } else if (rated) {
    const { rows, cols, k, rules, tiebreak } = game.setup;
    const pool = `${rows}x${cols}-k${k}-${rules}${tiebreak ? `-${tiebreak}` : ""}`;
    rating = (yield `RATING ${game.ownName}`).data.find(({ fields }) => fields.pool === pool)?.words[1];
  }
  game.moves = cellsOf(moves);
  return { winner, reason, you, rating, isUnsaved };
}
