// What this tab knows of its player and their game, and how each line from the server changes that.

import { CAUSES, describe } from "../words.js";

/** @typedef {import("../board.js").Cell} Cell */
/** @typedef {{winner: string, reason: string, you: string, rating?: string, isUnsaved: boolean}} Result */
/**
 * `legal` is null unless a move is owed.
 * @typedef {import("../board.js").Position & {id: string, side: string, opponent: string, ownName: string, cells: string[],
 *   legal: Cell[] | null, isRated: boolean, result: Result | null}} Game
 */
/**
 * `command` is empty once a tournament is over.
 * @typedef {{command: string, invitation?: string, isInvited?: boolean, tournament?: string}} Choice
 */

/** It outlasts a reload. */
export const state = {
  name: "",
  /** @type {string | null} */
  token: null,
  isLoggedIn: false,
  /** @type {Choice | null} */
  choice: null,
  isWaiting: false,
  /** The running game, or a finished one that is still on show. @type {Game | null} */
  game: null,
  /** @type {{opponent: string, wins: number, draws: number, losses: number} | null} */
  score: null,
  /** What the last opponent has done about another game. */
  intent: "undecided",
};

/** What a reload need not keep. */
export const passing = {
  /** @type {import("../clock.js").Clocks | null} */
  clocks: null,
  notice: "",
  /** For a screen reader, what has happened since it was last told. @type {string[]} */
  news: [],
  /** Whether this link has been told of `state.game`. */
  isGameConfirmed: false,
};

/** @param {string | undefined} text @returns {Cell[]} */
const cellsOf = (text) =>
  text ? text.split(";").map((pair) => /** @type {Cell} */ (pair.split(",").map(Number))) : [];

/** @param {string} name @returns {Choice} */
export const entryOf = (name) => ({ command: `ENTER ${name}`, tournament: name });

/** Whoever has let their time run out may have gone, and is not entered for more. @param {Game} game */
export const hasTimedOut = ({ result }) => result?.you === "loss" && result.reason === "timeout";

/** @param {Cell} cell */
export const cellName = ([row, col]) => `row ${row}, column ${col}`;

/** A result as a headline, and whatever more there is to say. @param {Game} game @param {Result} result */
export function verdict({ opponent }, { winner, reason, you, rating, isUnsaved }) {
  const headline =
    { win: "You win!", loss: `${opponent} wins`, draw: "A draw" }[you] ??
    (winner === "NONE" ? "Called off" : `${winner} wins`);
  const details = [
    CAUSES[reason] && `${you === "win" ? opponent : "You"} ${CAUSES[reason]}.`,
    reason === "shutdown" && "The server has stopped.",
    rating && `Your rating is ${rating}.`,
    isUnsaved && "It could not be saved, so it is not rated.",
  ];
  return [headline, details.filter(Boolean).join(" ")];
}

/** @param {import("./connection.js").Line} line */
function start({ words: [id, side, opponent], fields }) {
  const [rows, cols] = (fields.size ?? "").split("x").map(Number);
  const setup = { rows, cols, k: Number(fields.k), rules: fields.rules ?? "", tiebreak: fields.tiebreak ?? null };
  const moves = cellsOf(fields.moves);
  // On a seat that is taken back, the greeting has yet to tell the name.
  const ownName = state.game?.id === id ? state.game.ownName : fields.resumed ? "" : state.name;
  state.game = {
    id,
    side,
    opponent,
    ownName,
    setup,
    moves,
    line: [],
    cells: [],
    legal: null,
    isRated: false,
    result: null,
  };
  if (state.score?.opponent !== opponent) state.score = null;
  Object.assign(state, { isWaiting: false, intent: "undecided" });
  Object.assign(passing, {
    notice: "",
    isGameConfirmed: true,
    news: [moves.length ? "" : `${describe(setup)}. You are ${side}, against ${opponent}.`],
  });
}

/** @param {import("./connection.js").Line} line */
function end({ words: [winner, reason], fields }) {
  const { game } = state;
  const result = { winner, reason, you: fields.you ?? "none", rating: fields.rating, isUnsaved: fields.rated === "no" };
  if (!game || game.id !== fields.game) {
    const outcome = { win: "won", loss: "lost", draw: "drew" }[result.you];
    if (outcome) passing.notice = `You ${outcome} your last game.`;
    return;
  }
  Object.assign(game, { result, legal: null, line: cellsOf(fields.line), boards: game.boards?.replaceAll("*", ".") });
  Object.assign(passing, { clocks: null, isGameConfirmed: true });
  const [headline, details] = verdict(game, result);
  passing.news.push(headline.replace(/[^!]$/, "$&."), details);
}

/** @param {Game} game @param {import("./connection.js").Line} line */
function followGame(game, { keyword, words, fields }) {
  switch (keyword) {
    case "MOVED":
      game.legal = null;
      passing.notice = "";
      passing.news.push(
        `${words[0] === game.side ? "You" : game.opponent} took ${cellName([Number(words[1]), Number(words[2])])}.`,
      );
      break;
    case "BOARD":
      game.cells = words[0].split("/");
      break;
    case "POSITION":
      Object.assign(game, { moves: cellsOf(fields.moves), boards: fields.boards });
      break;
    case "STATUS": {
      const [X, O] = (fields.left ?? "").split(",").map(Number);
      const [left, away] = [fields.left ? { X, O } : null, fields.away?.split(",") ?? []];
      passing.clocks = {
        turn: words[0],
        ms: Number(fields.ms),
        left,
        away,
        stopped: fields.stopped === "yes",
        at: performance.now(),
      };
      game.isRated = fields.rated === "yes";
      if (fields.tournament) state.choice = entryOf(fields.tournament);
      break;
    }
    case "TURN": {
      const free = game.cells.flatMap((text, row) =>
        [...text].flatMap((letter, col) => (letter === "-" ? [/** @type {Cell} */ ([row, col])] : [])),
      );
      game.legal = fields.legal ? cellsOf(fields.legal) : free;
      passing.news.push("Your move.");
      break;
    }
    case "AWAY":
    case "BACK":
      passing.news.push(`${game.opponent} is ${keyword.toLowerCase()}.`);
  }
}

/** @param {import("./connection.js").Line} line */
export function follow(line) {
  const { keyword, words, fields } = line;
  const { game } = state;
  switch (keyword) {
    case "START":
      return start(line);
    case "RESULT":
      return end(line);
    case "WAITING":
      state.isWaiting = true;
      break;
    case "SCORE":
      if (game)
        state.score = {
          opponent: game.opponent,
          wins: Number(fields.wins),
          draws: Number(fields.draws),
          losses: Number(fields.losses),
        };
      break;
    case "OPPONENT":
      state.intent = words[0];
      if (game) passing.news.push(intentInWords(game));
      break;
    case "FINISHED":
      passing.notice =
        fields.place === "0" ? `${words[0]} is called off.` : `${words[0]} is over. You are in place ${fields.place}.`;
      Object.assign(state, { choice: { command: "", tournament: words[0] }, isWaiting: false });
      break;
    default:
      if (game && !game.result) followGame(game, line);
  }
}

/** @param {Game} game */
export const intentInWords = ({ opponent }) =>
  ({ again: `${opponent} wants another game.`, left: `${opponent} has left.` })[state.intent] ?? "";
