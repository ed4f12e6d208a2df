// How each line that the server sends unasked changes a tab.

import { describe } from "../words.js";
import { cellsOf, entryOf, isSamePlace, rivalOf, runningGame } from "./seat.js";
import { cellName, intentInWords, lastResult, verdict } from "./wording.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./link.js").Line} Line */
/** @typedef {import("./seat.js").Game} Game */
/** @typedef {import("../board.js").Cell} Cell */

/** @param {Tab} tab @param {Line} line */
export function follow(tab, line) {
  const { keyword, words, fields } = line;
  const { seat } = tab;
  const running = runningGame(seat);
  switch (keyword) {
    case "START":
      return start(tab, line);
    case "RESULT":
      return takeResult(tab, line);
    case "WAITING":
      seat.isWaiting = tab.hasAsked = true;
      tab.standingsDueAt = 0;
      break;
    case "OPPONENT":
      tab.intent = words[0];
      if (seat.game) tab.news.push(intentInWords(seat.game.opponent, tab.intent));
      break;
    case "FINISHED":
      tab.standingsDueAt = 0;
      // The server records a removal as a resignation, which the player did not choose.
      if (fields.removed && seat.game?.result?.you === "loss") seat.game.result.reason = "removed";
      tab.tell(farewell(words[0], fields, Boolean(seat.event)));
      if (isSamePlace(entryOf(words[0]), seat.choice)) {
        Object.assign(seat, { choice: { ...seat.choice, command: "" }, isWaiting: false });
      }
      break;
    default:
      if (running) followGame(tab, running, line);
  }
}

/** @param {string} name @param {Line["fields"]} fields @param {boolean} showsPlace whether the table is on show, with the place */
function farewell(name, { removed, place }, showsPlace) {
  if (removed) return `The host has removed you from ${name}.`;
  if (place === "0") return `${name} is called off.`;
  return showsPlace ? `${name} is over.` : `${name} is over. You are in place ${place}.`;
}

/** @param {Tab} tab @param {Line} line */
function start(tab, { words: [id, side, opponent], fields }) {
  const { seat } = tab;
  const [rows, cols] = (fields.size ?? "").split("x").map(Number);
  const setup = { rows, cols, k: Number(fields.k), rules: fields.rules ?? "", tiebreak: fields.tiebreak ?? null };
  const moves = cellsOf(fields.moves);
  const before = seat.game;
  if (before?.id !== id) {
    if (before && !before.result) tab.unsettled = before;
    else tab.putResultAside();
    if (seat.choice?.tournament && !fields.resumed) tab.commands.push({ type: "callPlayer" });
    if (seat.score?.rival !== rivalOf(seat, opponent)) seat.score = null;
  }
  seat.game = { id, side, opponent, ownName: seat.name, setup, moves, line: [], isRated: false, result: null };
  seat.isWaiting = false;
  Object.assign(tab, { intent: "undecided", isGameConfirmed: true, legal: null });
  tab.news = moves.length ? [] : [`${describe(setup)}. You are ${side}, against ${opponent}.`];
}

/** @param {Tab} tab @param {Line} line */
function takeResult(tab, { words: [winner, reason], fields }) {
  const { game } = tab.seat;
  const result = { winner, reason, you: fields.you ?? "none", rating: fields.rating, isUnsaved: fields.rated === "no" };
  if (game && game.id === fields.game) {
    game.line = cellsOf(fields.line);
    if (!game.result) end(tab, game, result);
  } else if (winner !== "NONE" && tab.unsettled?.id !== fields.game) {
    tab.tell(lastResult("Your opponent", result));
  }
}

/** Ends the game that is on show. @param {Tab} tab @param {Game} game @param {import("./seat.js").Result} result */
export function end(tab, game, result) {
  const { seat } = tab;
  Object.assign(game, { result, boards: game.boards?.replaceAll("*", ".") });
  Object.assign(tab, { legal: null, clocks: null, standingsDueAt: 0 });
  const [headline, details] = verdict(game.opponent, result);
  tab.news.push(headline.replace(/[^!]$/, "$&."), details);

  // The server's own score starts again when it does.
  const column = /** @type {const} */ ({ win: "wins", draw: "draws", loss: "losses" })[result.you];
  if (!column) return;
  seat.score ??= { rival: rivalOf(seat, game.opponent), wins: 0, draws: 0, losses: 0 };
  seat.score[column] += 1;
}

/** @param {Tab} tab @param {Game} game @param {Line} line */
function followGame(tab, game, { keyword, words, fields }) {
  switch (keyword) {
    case "MOVED":
      tab.legal = null;
      tab.aside = "";
      tab.news.push(
        `${words[0] === game.side ? "You" : game.opponent} took ${cellName([Number(words[1]), Number(words[2])])}.`,
      );
      break;
    case "BOARD":
      tab.rows = words[0].split("/");
      break;
    case "POSITION":
      Object.assign(game, { moves: cellsOf(fields.moves), boards: fields.boards });
      break;
    case "STATUS": {
      const [X, O] = (fields.left ?? "").split(",").map(Number);
      const [left, away] = [fields.left ? { X, O } : null, fields.away?.split(",") ?? []];
      tab.clocks = {
        turn: words[0],
        ms: Number(fields.ms),
        left,
        away,
        stopped: fields.stopped === "yes",
        at: tab.world.now,
      };
      game.isRated = fields.rated === "yes";
      matchChoiceToGame(tab.seat, game, fields.tournament);
      if (fields.tournament && !game.result) tab.showEvent(fields.tournament);
      break;
    }
    case "TURN":
      tab.legal = fields.legal ? cellsOf(fields.legal) : freeCells(tab.rows);
      tab.news.push("Your move.");
      break;
    case "AWAY":
    case "BACK":
      tab.news.push(`${game.opponent} is ${keyword.toLowerCase()}.`);
  }
}

/**
 * A game that began elsewhere was not asked for by the remembered choice, which must then not ask for the next.
 * @param {import("./seat.js").Seat} seat @param {Game} game @param {string | undefined} tournament
 */
function matchChoiceToGame(seat, { opponent }, tournament) {
  if (tournament) {
    if (!seat.choice?.command || !isSamePlace(entryOf(tournament), seat.choice)) seat.choice = entryOf(tournament);
  } else if (!seat.choice?.command.startsWith(opponent.startsWith("house-") ? "BOT" : "PLAY")) {
    seat.choice = null;
  }
}

/** @param {string[]} rows @returns {Cell[]} */
const freeCells = (rows) =>
  rows.flatMap((text, row) =>
    [...text].flatMap((letter, col) => (letter === "-" ? [/** @type {Cell} */ ([row, col])] : [])),
  );
