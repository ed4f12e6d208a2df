// What a browser knows of its player and their game. It outlasts a reload, and passes from tab to tab.

/** @typedef {import("../board.js").Cell} Cell */
/** @typedef {{winner: string, reason: string, you: string, rating?: string, isUnsaved: boolean}} Result */
/**
 * `isSeen` tells whether its result has been on the screen.
 * @typedef {import("../board.js").Position & {id: string, side: string, opponent: string, ownName: string,
 *   isRated: boolean, result: Result | null, isSeen?: boolean}} Game
 */
/**
 * How to ask for a game. `command` is empty once a tournament is over, and `isLadder` is missing until it is known.
 * @typedef {{command: string, invitation?: string, isInvited?: boolean, tournament?: string, isLadder?: boolean}} Choice
 */
/** @typedef {{rival: string, wins: number, draws: number, losses: number}} Score */
/**
 * `game` is the running one, or a finished one that is still on show. `isWaiting` is the player's wish, which each new
 * link must tell the server again. `event` is the tournament on show between games, and `hosted` are those that the
 * player hosts.
 * @typedef {{name: string, token: string | null, isLoggedIn: boolean, choice: Choice | null, isWaiting: boolean,
 *   game: Game | null, score: Score | null, event: string | null, hosted: string[], savedAt: number}} Seat
 */
/** @typedef {{name: string, key: string}} Account */

/** After this long away, a result that has been seen and a wait for whoever comes are no longer of interest. */
export const FRESH_MS = 15 * 60 * 1000;
/** A friend or a tournament may take all day. */
export const AWAITED_MS = 12 * 60 * 60 * 1000;
/** All that an invitation may ask of a game. */
const INVITATION_OPTIONS = ["room", "size", "k", "rules", "tiebreak", "turn", "clock", "rated"];

/** @returns {Seat} */
export const emptySeat = () => ({
  name: "",
  token: null,
  isLoggedIn: false,
  choice: null,
  isWaiting: false,
  game: null,
  score: null,
  event: null,
  hosted: [],
  savedAt: 0,
});

/** A stored seat, less what has gone stale. @param {Partial<Seat> | null} stored @param {number} now @returns {Seat} */
export function takeUp(stored, now) {
  const seat = { ...emptySeat(), ...stored };
  // The first release's page stored no time, and did not note whether a result had been seen.
  if (!seat.savedAt && seat.game?.result) Object.assign(seat, { game: null, score: null });
  const age = now - seat.savedAt;
  if (age > (seat.choice?.invitation || seat.choice?.tournament ? AWAITED_MS : FRESH_MS)) seat.isWaiting = false;
  if (age > AWAITED_MS) seat.event = null;
  if (seat.isWaiting && seat.choice?.tournament) seat.event ??= seat.choice.tournament;
  if (age > FRESH_MS && seat.game?.isSeen) Object.assign(seat, { game: null, score: null });
  return seat;
}

/** @param {Pick<Seat, "game">} seat */
export const runningGame = ({ game }) => (game && !game.result ? game : null);

/** @param {Choice | null | undefined} choice */
export const roomOf = (choice) => new URLSearchParams(choice?.invitation).get("room");

/** @param {URLSearchParams} options */
export const optionWords = (options) => [...options].map(([key, value]) => ` ${key}=${value}`).join("");

/** @param {string} name @returns {Choice} */
export const entryOf = (name) => ({ command: `ENTER ${name}`, tournament: name });

/** What the query of the page's address asks for. @param {string} search @returns {Choice | null} */
export function choiceInAddress(search) {
  const query = new URLSearchParams(search);
  const tournament = query.get("enter");
  if (tournament) return entryOf(tournament);
  const isOption = (/** @type {string[]} */ [key, value]) =>
    INVITATION_OPTIONS.includes(key) && /^[\w.+-]+$/.test(value);
  const options = new URLSearchParams([...query].filter(isOption));
  if (!options.has("room")) return null;
  return { command: `PLAY${optionWords(options)}`, invitation: String(options), isInvited: true };
}

/** Whether both lead to one room or to one tournament. @param {Choice} one @param {Choice | null | undefined} other */
export const isSamePlace = (one, other) =>
  one.tournament
    ? one.tournament.toLowerCase() === other?.tournament?.toLowerCase()
    : roomOf(one)?.toLowerCase() === roomOf(other)?.toLowerCase();

/** @param {Choice} choice */
export const isRated = (choice) => new URLSearchParams(choice.invitation).has("rated");

/** @param {Seat} seat */
export const isAgainstComputer = ({ choice, game }) => !choice?.tournament && /^house-/.test(game?.opponent ?? "");

/** Whoever has let their time run out may have gone, and is not entered for more. @param {Game} game */
export const hasTimedOut = ({ result }) => result?.you === "loss" && result.reason === "timeout";

/**
 * Whom a score is against. A restart gives guests' names to others, so a guest is known by the room, or else only for
 * as long as the player's own token lasts.
 * @param {Seat} seat @param {string} opponent
 */
export function rivalOf({ choice, token }, opponent) {
  if (!opponent.startsWith("guest-")) return opponent;
  return roomOf(choice) ? `room ${roomOf(choice)}` : `${opponent} ${token}`;
}

/** @param {string | undefined} text @returns {Cell[]} */
export const cellsOf = (text) =>
  text ? text.split(";").map((pair) => /** @type {Cell} */ (pair.split(",").map(Number))) : [];
