// Tables whose heading and names stay in sight as they scroll.

import { html } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/** A box for what may be wider than the screen. @param {string} label @param {string} kind its class @param {string} style @param {(Child | Child[])[]} content */
export const scroller = (label, kind, style, ...content) =>
  html(
    "div",
    { class: "table", style },
    html("small", { class: "sideways", "aria-hidden": "true" }, "scroll sideways ›"),
    html("div", { class: `${kind} scroller`, tabindex: 0, role: "region", "aria-label": label }, ...content),
  );

/** @param {string} label @param {Element[]} headings @param {Element[]} rows */
export const table = (label, headings, rows) =>
  scroller(
    label,
    "card",
    `--rows: ${rows.length};`,
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)),
  );

/** Shows a hint on each table that is wider than its room, as a phone shows no scroll bar. Call it after drawing. */
export function markWideTables() {
  for (const scroller of document.querySelectorAll(".scroller")) {
    scroller.parentElement?.classList.toggle("overflows", scroller.scrollWidth > scroller.clientWidth + 1);
  }
  addEventListener("resize", markWideTables);
}

/** @param {Child} text @param {string} [kind] @param {string} [title] */
export const heading = (text, kind, title) => html("th", { scope: "col", class: kind, title }, text);

/** @param {Child} content @param {string} [kind] */
export const cell = (content, kind) => html("td", { class: kind }, content);

/**
 * A place, a name and its score are one cell, so that they are always seen together.
 * @param {string} scope @param {Child} place @param {Child} name @param {Element} score
 */
function whoCell(scope, place, name, score) {
  const parts = [html("span", { class: "place" }, place), " ", html("span", { class: "name" }, name), " ", score];
  return html("th", { scope, class: "who" }, html("div", {}, parts));
}

/** The heading of the first column. @param {string} label what the number beside each name is */
export const whoHeading = (label) => whoCell("col", "#", "Name", html("span", {}, label));

/** The first cell of a row. @param {number} place @param {Child} name @param {Child} score */
export const who = (place, name, score) => whoCell("row", place, name, html("strong", {}, score));
