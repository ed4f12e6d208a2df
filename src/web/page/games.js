// The views of games: all of them small, and one large.

import { board, describe, mark } from "./board.js";
import { html, svg } from "./dom.js";
import { tournamentCard } from "./tables.js";

/** @typedef {import("./board.js").Game} Game */
/**
 * @typedef {{join: {port: number, local_only: boolean}, connections: number, waiting: number, playing: number,
 *   public_games: number, games_finished: number, running: Game[], finished: Game[],
 *   tournaments: import("./tables.js").Summary[]}} Overview
 */

/** @type {Record<string, string>} */
const CAUSES = {
  resign: " by resignation",
  timeout: " on time",
  disconnect: ", as the other left",
  illegal: " by an illegal move",
  boards: " on small boards",
};

/** @param {Game} game */
function status(game) {
  const named = (/** @type {string | undefined} */ letter) => (letter === "X" ? game.x : game.o);
  if (game.state === "running") return game.turn ? `${named(game.turn)} to move` : "Saving the result";
  if (game.result === "DRAW") return "A draw";
  if (game.result === "NONE") return "Called off";
  return `${named(game.result)} wins${CAUSES[game.reason ?? ""] ?? ""}`;
}

/** @param {number} ms */
function clock(ms) {
  const seconds = Math.max(0, ms) / 1000;
  if (seconds < 10) return seconds.toFixed(1);
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** @param {Game} game @param {"X" | "O"} letter @param {import("./dom.js").Child[]} extra */
function player(game, letter, ...extra) {
  const kind = game.turn === letter ? "to-move" : game.result === letter ? "winner" : "";
  const icon = svg("svg", { viewBox: "0 0 1 1", role: "img", "aria-label": letter }, mark(letter, [0, 0]));
  return html("div", { class: `player ${kind}` }, icon, html("span", { class: "name" }, letter === "X" ? game.x : game.o), extra);
}

/** @param {Game} game */
const card = (game) =>
  html(
    "a",
    { class: "card game", href: `/game/${game.id}`, "data-key": game.id },
    board(game),
    player(game, "X"),
    player(game, "O"),
    html("small", {}, game.state === "running" ? describe(game.setup) : status(game)),
  );

/** @param {Overview} data */
export function overview(data) {
  const host = data.join.local_only ? "localhost" : location.hostname.replace(/^\[|\]$/g, "");
  const figure = (/** @type {string} */ label, /** @type {number} */ count) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, count.toLocaleString()));
  const sample = data.public_games > data.running.length && `${data.running.length} of ${data.public_games.toLocaleString()}`;
  const underWay = data.tournaments.filter(({ state }) => state === "open" || state === "running");
  return [
    html(
      "section",
      { class: "hero" },
      html("div", {}, html("h1", {}, data.join.local_only ? "To play, type this on the server's machine" : "To play, type this in a terminal"),
        html("code", { id: "join" }, `nc ${host} ${data.join.port}`)),
      html("dl", {}, figure("connected", data.connections), figure("waiting", data.waiting), figure("playing", data.playing), figure("finished", data.games_finished)),
    ),
    html("div", { class: "cards wide" }, underWay.slice(0, 4).map(tournamentCard)),
    html("h2", {}, "Live", sample && html("small", {}, sample)),
    data.running.length
      ? html("div", { class: "cards", id: "running" }, data.running.map(card))
      : html("p", { class: "empty" }, "No public game is under way. Connect, and yours appears here."),
    data.finished.length > 0 && html("h2", {}, "Just finished"),
    html("div", { class: "cards small", id: "finished" }, data.finished.map(card)),
  ];
}

/**
 * @param {Game} game
 * @param {number} age how many milliseconds ago it was fetched
 * @param {number | null} step the move to show, or null for the latest
 */
export function oneGame(game, age, step) {
  const last = game.moves.length;
  const ply = Math.min(step ?? last, last);
  const seat = (/** @type {"X" | "O"} */ letter) => {
    const spent = game.turn === letter ? age : 0;
    const forMove = game.turn === letter ? game.ms : undefined;
    const time = game.left?.[letter] ?? forMove;
    const hurry = forMove !== undefined && forMove < (time ?? 0) && forMove - spent < 15000;
    return player(game, letter, hurry && html("small", {}, `${clock(forMove - spent)} to move`),
      time !== undefined && html("span", { class: "clock", role: "timer" }, clock(time - spent)));
  };
  const button = (/** @type {string} */ label, /** @type {string} */ sign, /** @type {number} */ to) =>
    html("button", { type: "button", "aria-label": label, "aria-disabled": String(to === ply), "data-step": to }, sign);
  return [
    html(
      "section",
      { class: "stage" },
      html("div", { class: "card" }, board(game, ply)),
      html(
        "aside",
        {},
        html("p", { class: "kind" }, describe(game.setup), game.rated && " · rated", game.state === "running" && html("span", { class: "badge running" }, "live")),
        html("h1", { "aria-live": "polite" }, status(game)),
        seat("X"),
        seat("O"),
        html("p", { id: "ply" }, `Move ${ply} of ${last}`, ply > 0 && html("span", {}, ` · ${"OX"[ply % 2]} takes ${game.moves[ply - 1].join(" ")}`)),
        html("input", { type: "range", min: 0, max: last, value: ply, "aria-label": "Move" }),
        html("div", { class: "steps" }, button("First move", "«", 0), button("Previous move", "‹", Math.max(ply - 1, 0)),
          button("Next move", "›", Math.min(ply + 1, last)), button("Latest move", "»", last)),
        html("small", { class: "keys" }, "The arrow keys, Home and End step through the moves."),
      ),
    ),
  ];
}
