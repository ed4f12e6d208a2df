// What stands beside a large board: how the game stands, and the players with their clocks.

import { mark } from "./board.js";
import { html, small, subtitle, svg } from "./dom.js";
import { playerLink } from "./links.js";
import { describe } from "./words.js";

/**
 * The clocks as the server last gave them, at the moment `at` of this page's time.
 * @typedef {{turn: string | null, ms: number, left: Record<string, number> | null, stopped: boolean, away: string[], at: number}} Clocks
 */

/** The limit for one move is shown beside a longer one for the game once it is this near. */
const HURRY_MS = 15000;
/** Readings of one turn that differ by less than this differ only by their time on the way. */
const DELAY_MS = 1500;

/** Keeps the earliest deadline that has been read for a turn, so that a clock never jumps back. @param {Clocks} before @param {Clocks} now */
export function steadied(before, now) {
  const drift = now.at + now.ms - (before.at + before.ms);
  return before.stopped === now.stopped && drift > 0 && drift < DELAY_MS ? { ...now, at: now.at - drift } : now;
}

/** @param {number} ms */
function time(ms) {
  const seconds = Math.max(0, ms) / 1000;
  if (seconds < 10) return (Math.floor(seconds * 10) / 10).toFixed(1);
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** @param {string} letter */
export const icon = (letter) =>
  svg("svg", { class: "icon", viewBox: "0 0 1 1", role: "img", "aria-label": letter }, mark(letter, [0, 0]));

/**
 * @param {{letter: string, name: string, isWinner: boolean, isYou?: boolean}} player
 * @param {Clocks | null} clocks
 * @param {number} now
 */
export function seat({ letter, name, isWinner, isYou }, clocks, now) {
  const isToMove = clocks?.turn === letter;
  const notes = [isYou && "you", clocks?.away.includes(letter) && "away"];
  let shown = clocks?.left?.[letter];
  if (clocks && isToMove) {
    const forMove = clocks.ms - (now - clocks.at);
    if (clocks.stopped) {
      notes.push(`clock stopped, ${time(forMove)} to come back`);
    } else {
      shown = (shown ?? clocks.ms) - (now - clocks.at);
      if (forMove < HURRY_MS && forMove < shown - 1) notes.push(`${time(forMove)} to move`);
    }
  }
  return html(
    "div",
    { class: `seat ${isToMove ? "to-move" : isWinner ? "winner" : ""}` },
    icon(letter),
    html(
      "div",
      {},
      html("span", { class: "name" }, playerLink(name, { target: isYou !== undefined && "_blank" })),
      " ",
      small(notes.filter(Boolean).join(" · ")),
    ),
    // Its room is kept, so that a long name does not wrap anew at each turn.
    clocks &&
      html("span", { class: "clock", role: shown !== undefined && "timer" }, shown !== undefined && time(shown)),
  );
}

/**
 * @param {{setup: import("./board.js").Setup, isRated: boolean}} game
 * @param {import("./dom.js").Child} badge @param {Element} heading @param {Element[]} seats
 */
export const gameHead = ({ setup, isRated }, badge, heading, seats) =>
  html(
    "div",
    { class: "head" },
    subtitle(describe(setup), isRated && " · rated", badge),
    heading,
    html("div", { class: "seats" }, seats),
  );
