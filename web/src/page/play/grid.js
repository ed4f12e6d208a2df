// The board that one plays on: a button for each cell over its picture, and a cursor for keys and thumbs.

import { board, framed, mark, square } from "../board.js";
import { button, html, svg } from "../dom.js";
import { cellName } from "./wording.js";

/** @typedef {import("../board.js").Cell} Cell */
/** @typedef {import("./seat.js").Game} Game */
/** @typedef {import("./tab.js").Tab} Tab */

/** A finger cannot be sure of a smaller cell, so its first tap only aims. */
const FINGER_PX = 36;
/** @type {Record<string, Cell>} */
const STEPS = { ArrowLeft: [0, -1], ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowRight: [0, 1] };
const SIGNS = { ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→" };

export const cursor = {
  /** @type {Cell} */
  cell: [0, 0],
  /** A finger has aimed at it, and has yet to confirm. */
  isAimed: false,
  /** Once shown, the buttons for aiming stay, so that nothing else slides under the thumb. */
  hasPad: false,
};

/** @param {Cell | null | undefined} one @param {Cell} other */
const isSame = (one, other) => one?.[0] === other[0] && one[1] === other[1];

/** Takes a tap or a click on a cell, and tells whether it is meant as the move. @param {Cell} cell @param {boolean} isTouch */
export function tap(cell, isTouch) {
  const isConfirming = cursor.isAimed && isSame(cursor.cell, cell);
  const isFiddly = isTouch && (document.querySelector(".cell")?.clientWidth ?? 0) < FINGER_PX;
  cursor.cell = cell;
  cursor.isAimed = isFiddly;
  cursor.hasPad ||= isFiddly;
  return isConfirming || !isFiddly;
}

/** Moves the cursor as a key asks, and tells whether it was a key for that. @param {Game} game @param {string} key */
export function steer({ setup: { rows, cols } }, key) {
  const step = STEPS[key] ?? { Home: [0, -cols], End: [0, cols], PageUp: [-rows, 0], PageDown: [rows, 0] }[key];
  if (!step) return false;
  const within = (/** @type {number} */ index, /** @type {number} */ count) => Math.max(0, Math.min(index, count - 1));
  cursor.cell = [within(cursor.cell[0] + step[0], rows), within(cursor.cell[1] + step[1], cols)];
  return true;
}

/** @param {Tab} tab @param {Game} game */
export function playableBoard(tab, game) {
  const { rows, cols } = game.setup;
  const legal = new Set(tab.legal?.map(String));
  const letters = new Map(game.moves.map((cell, index) => [String(cell), "XO"[index % 2]]));
  const cellButton = (/** @type {Cell} */ cell) => {
    const isOpen = legal.has(String(cell));
    const label = [
      cellName(cell),
      letters.get(String(cell)) ?? "empty",
      isSame(game.moves[game.moves.length - 1], cell) && "last move",
      isSame(tab.hint, cell) && "hint",
    ];
    return html(
      "div",
      { role: "gridcell" },
      button("cell", {
        class: isOpen ? "cell legal" : "cell",
        "data-cell": String(cell),
        "aria-label": label.filter(Boolean).join(", "),
        "aria-disabled": String(!isOpen),
        tabindex: isSame(cursor.cell, cell) ? 0 : -1,
      }),
    );
  };
  const buttons = html(
    "div",
    { class: "cells", role: "grid", "aria-label": "The board. The arrow keys move over it, and Enter takes a cell." },
    Array.from({ length: rows }, (_, row) =>
      html(
        "div",
        { role: "row" },
        Array.from({ length: cols }, (_, col) => cellButton([row, col])),
      ),
    ),
  );

  const [row, col] = cursor.cell;
  const aim = cursor.isAimed
    ? [
        svg("path", { class: "sights", d: `M0 ${row + 0.5}H${cols}M${col + 0.5} 0V${rows}` }),
        square(cursor.cell, 1, "aimed"),
        tab.isLegal(cursor.cell) && mark(game.side, cursor.cell, 1, "ghost"),
      ]
    : [];
  return framed(game.setup, board(game, null, tab.hint && square(tab.hint, 1, "hint"), ...aim), buttons);
}

/** The buttons with which a thumb corrects its aim, and confirms it. @param {Tab} tab @param {Game} game */
export function pad(tab, game) {
  const canPlay = cursor.isAimed && tab.isLegal(cursor.cell);
  return html(
    "div",
    { class: "buttons pad", hidden: !cursor.hasPad || game.result !== null },
    Object.entries(SIGNS).map(([key, sign]) =>
      button("nudge", { "data-arrow": key, "aria-label": `Aim ${key.slice("Arrow".length).toLowerCase()}` }, sign),
    ),
    button(
      "confirm",
      { class: "primary", "aria-disabled": String(!canPlay) },
      canPlay ? `Take ${cursor.cell.join(" ")}` : "Tap a cell",
    ),
  );
}
