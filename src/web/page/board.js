// A game drawn as SVG, in which a cell is one unit.

import { svg } from "./dom.js";

/** @typedef {[number, number]} Cell */
/** @typedef {{rows: number, cols: number, k: number, rules: string, tiebreak: string | null}} Setup */
/**
 * @typedef {{id: string, x: string, o: string, setup: Setup, rated: boolean, moves: Cell[], line: Cell[],
 *   small_boards: string[] | null, state: string, turn?: "X" | "O", ms?: number,
 *   left?: {X: number, O: number} | null, result?: string, reason?: string}} Game
 */

/** @param {Setup} setup */
export function describe({ rows, cols, k, rules, tiebreak }) {
  if (rules === "ultimate") return tiebreak ? "Ultimate, boards break ties" : "Ultimate";
  const aim = { exact: `exactly ${k} in a row`, misere: `${k} in a row loses` }[rules] ?? `${k} in a row`;
  return `${rows}×${cols}, ${aim}`;
}

/** @param {string} letter @param {Cell} cell @param {number} scale @param {string} kind */
export function mark(letter, [row, col], scale = 1, kind = "mark") {
  const place = { class: `${kind} ${letter}`, transform: `scale(${scale}) translate(${col + 0.5} ${row + 0.5})` };
  return letter === "X"
    ? svg("path", { ...place, d: "M-.24-.24L.24.24M.24-.24L-.24.24" })
    : svg("circle", { ...place, r: 0.27 });
}

/** @param {Setup} setup @param {number} step @param {string} kind */
function grid({ rows, cols }, step, kind) {
  let d = "";
  for (let row = step; row < rows; row += step) d += `M0 ${row}H${cols}`;
  for (let col = step; col < cols; col += step) d += `M${col} 0V${rows}`;
  return svg("path", { class: kind, d });
}

/** @param {Cell} cell @param {number} scale @param {string} kind */
const square = ([row, col], scale, kind) =>
  svg("rect", { class: kind, x: col * scale, y: row * scale, width: scale, height: scale });

/** The game after its first `ply` moves. @param {Game} game @param {number} ply */
export function board(game, ply = game.moves.length) {
  const { rows, cols } = game.setup;
  const moves = game.moves.slice(0, ply);
  const small = [...(game.small_boards?.[ply] ?? "")].map((letter, index) => ({
    letter,
    at: /** @type {Cell} */ ([Math.floor(index / 3), index % 3]),
  }));
  const scale = game.small_boards ? 3 : 1;
  const line = ply === game.moves.length ? game.line : [];
  const ends = [line[0], line[line.length - 1]].map((cell) => cell && `${(cell[1] + 0.5) * scale} ${(cell[0] + 0.5) * scale}`);
  const label = `${game.x} against ${game.o}, ${describe(game.setup)}, after ${ply} moves`;
  return svg(
    "svg",
    { class: "board", viewBox: `0 0 ${cols} ${rows}`, role: "img", "aria-label": label },
    svg("g", {}, small.filter(({ letter }) => letter === "*").map(({ at }) => square(at, 3, "in-play"))),
    svg("g", {}, line.length ? line.map((cell) => square(cell, scale, "in-line")) : moves.slice(-1).map((cell) => square(cell, 1, "latest"))),
    grid(game.setup, 1, rows * cols <= 25 ? "grid bold" : "grid"),
    svg("g", {}, moves.map((cell, index) => mark("XO"[index % 2], cell))),
    svg("g", {}, small.filter(({ letter }) => "XO=".includes(letter)).map(({ at }) => square(at, 3, "closed"))),
    svg("g", {}, small.filter(({ letter }) => "XO".includes(letter)).map(({ letter, at }) => mark(letter, at, 3, "claim"))),
    scale > 1 && grid(game.setup, 3, "grid bold wall"),
    line.length > 0 && svg("path", { class: "line", d: `M${ends[0]}L${ends[1]}`, "stroke-width": 0.06 * scale ** 0.8 + cols / 300 }),
  );
}
