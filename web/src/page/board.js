// A game drawn as SVG, in which a cell is one unit.

import { group, html, svg } from "./dom.js";

/** @typedef {[number, number]} Cell */
/** @typedef {{rows: number, cols: number, k: number, rules: string, tiebreak: string | null}} Setup */
/** @typedef {{setup: Setup, moves: Cell[], line: Cell[], boards?: string}} Position */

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
export const square = ([row, col], scale, kind) =>
  svg("rect", { class: kind, x: col * scale, y: row * scale, width: scale, height: scale });

/**
 * @param {Position} position
 * @param {string | null} label null if something else describes it
 * @param {import("./dom.js").Child[]} extras drawn over the marks
 */
export function board({ setup, moves, line, boards }, label, ...extras) {
  const { rows, cols } = setup;
  const smallBoards = [...(boards ?? "")].map((letter, index) => ({
    letter,
    at: /** @type {Cell} */ ([Math.floor(index / 3), index % 3]),
  }));
  const withLetter = (/** @type {string} */ letters) => smallBoards.filter(({ letter }) => letters.includes(letter));
  const scale = setup.rules === "ultimate" ? 3 : 1;
  const ends = [line[0], line[line.length - 1]].map(
    (cell) => cell && `${(cell[1] + 0.5) * scale} ${(cell[0] + 0.5) * scale}`,
  );
  return svg(
    "svg",
    {
      class: "board",
      viewBox: `0 0 ${cols} ${rows}`,
      ...(label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" }),
    },
    group(withLetter("*").map(({ at }) => square(at, 3, "in-play"))),
    group(
      line.length
        ? line.map((cell) => square(cell, scale, "in-line"))
        : moves.slice(-1).map((cell) => square(cell, 1, "latest")),
    ),
    grid(setup, 1, rows * cols <= 25 ? "grid bold" : "grid"),
    group(moves.map((cell, index) => mark("XO"[index % 2], cell))),
    group(withLetter("XO=").map(({ at }) => square(at, 3, "closed"))),
    group(withLetter("XO").map(({ letter, at }) => mark(letter, at, 3, "claim"))),
    scale > 1 && grid(setup, 3, "grid bold wall"),
    group(extras),
    line.length > 0 &&
      svg("path", { class: "line", d: `M${ends[0]}L${ends[1]}`, "stroke-width": 0.06 * scale ** 0.8 + cols / 300 }),
  );
}

/** A large board, with its rows and columns numbered. @param {Setup} setup @param {Element[]} layers */
export function framed({ rows, cols }, ...layers) {
  const numbers = (/** @type {string} */ kind, /** @type {number} */ length) =>
    html(
      "div",
      { class: kind, "aria-hidden": "true" },
      Array.from({ length }, (_, index) => html("span", {}, index)),
    );
  return html(
    "div",
    { class: "card frame", style: `--rows: ${rows}; --cols: ${cols};` },
    numbers("columns", cols),
    numbers("rows", rows),
    html("div", { class: "layers" }, layers),
  );
}
