// Games as small cards, and lists of them.

import { board } from "./board.js";
import { icon } from "./clock.js";
import { html, placeholder, small } from "./dom.js";
import { addresses, pageLinks, playerLink } from "./links.js";
import { CAUSES, counted, describe } from "./words.js";

/** @typedef {import("./board.js").Cell} Cell */
/**
 * @typedef {{id: string, x: string, o: string, setup: import("./board.js").Setup, rated: boolean, moves: Cell[],
 *   line: Cell[], small_boards: string[] | null, state: string, result?: string, reason?: string,
 *   given?: number, causes?: Record<string, string | null>}
 *   & Partial<import("./clock.js").Clocks>} Game
 */
/** @typedef {{games: Game[], running?: Game[], next: string | null}} GameList */

/** @param {Game} game @param {string | null | undefined} letter */
export const nameOf = (game, letter) => (letter === "X" ? game.x : game.o);

/** Whether it was stopped through nobody's fault, as by a take-back. @param {Game} game */
export const isCalledOff = ({ reason }) => reason === "aborted" || reason === "shutdown";

/** What a player did to lose, unless it was to allow a line. @param {Game} game @param {string} letter */
function causeOfLoss(game, letter) {
  const cause = CAUSES[game.causes?.[letter] ?? ""] ?? CAUSES[game.reason ?? ""];
  return cause && `${nameOf(game, letter)} ${cause}`;
}

/** How a game stands, and why if there is more to say. @param {Game} game @returns {[string, string?]} */
export function standing(game) {
  if (game.state === "running") {
    if (!game.turn) return ["Saving the result"];
    return [`${nameOf(game, game.turn)} ${game.away?.includes(game.turn) ? "is away" : "to move"}`];
  }
  if (game.state === "lost") return ["This game is no longer running"];
  if (game.result === "DRAW") return ["A draw"];
  if (isCalledOff(game)) return ["Called off"];
  const when = game.moves.length <= (game.given ?? 0) ? ", before any move was played" : "";
  if (game.result === "NONE") {
    const causes = game.causes && ["X", "O"].map((letter) => causeOfLoss(game, letter)).join(" and ");
    return ["Both forfeit", causes && causes + when];
  }
  const cause = causeOfLoss(game, game.result === "X" ? "O" : "X");
  return [`${nameOf(game, game.result)} wins`, cause && cause + when];
}

/** The game after its first `ply` moves. @param {Game} game @param {number} ply @param {Element[]} extras */
export function boardOf(game, ply = game.moves.length, extras = []) {
  const { setup, x, o } = game;
  const position = {
    setup,
    moves: game.moves.slice(0, ply),
    line: ply === game.moves.length ? game.line : [],
    boards: game.small_boards?.[ply],
  };
  return board(position, `${x} against ${o}, ${describe(setup)}, after ${counted(ply, "move")}`, ...extras);
}

/** Names are on the card already, so this speaks of marks. @param {Game} game */
function caption(game) {
  if (game.state === "running") return game.away?.length ? `${game.away.join(" and ")} away` : describe(game.setup);
  return standing({ ...game, x: "X", o: "O" })
    .filter(Boolean)
    .join(": ");
}

/** @param {Game} game */
function card(game) {
  const player = (/** @type {string} */ letter) =>
    html(
      "div",
      { class: `player ${[game.turn, game.result].includes(letter) ? "strong" : ""}` },
      icon(letter),
      html("span", { class: "name" }, playerLink(nameOf(game, letter))),
    );
  return html(
    "div",
    { class: `card game ${game.state}`, "data-key": game.id },
    html("a", { class: "to-game", href: addresses.ofGame(game) }, boardOf(game)),
    player("X"),
    player("O"),
    small(caption(game)),
  );
}

/** @param {string} id @param {Game[]} games */
export const cards = (id, games) => html("div", { class: "cards", id }, games.map(card));

/** One page of a list, with links to the first and the next. @param {GameList} list @param {string} whenEmpty */
export function gameList({ games, running = [], next }, whenEmpty) {
  const all = [...running, ...games.filter(({ id }) => !running.some((game) => game.id === id))];
  return [all.length ? cards("games", all) : placeholder(whenEmpty), pageLinks(next)];
}
