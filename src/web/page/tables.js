// The views of tournaments and ratings.

import { describe } from "./board.js";
import { html } from "./dom.js";

/** @typedef {import("./board.js").Setup} Setup */
/** @typedef {{name: string, state: string, setup: Setup, entrants: number, played: number, games: number}} Summary */
/**
 * @typedef {{place: number, name: string, points: number, games: number, wins: number, draws: number,
 *   losses: number, forfeits: Record<string, number>, against: ({points: number, games: number} | null)[]}} Standing
 */
/** @typedef {{name: string, setup: Setup}} Pool */

/** @param {number} points */
const halves = (points) => (points % 1 ? `${Math.floor(points) || ""}½` : String(points));

/** @param {Summary} summary */
const progress = ({ state, setup, entrants, played, games }) => [
  html("p", { class: "kind" }, `${describe(setup)} · ${entrants} entered`, state !== "open" && ` · ${played} of ${games} games`),
  html("progress", { max: games || 1, value: played, "aria-label": "Games played" }),
];

/** @param {Summary} summary */
const title = ({ name, state }) => [html("span", { class: "name" }, name), html("span", { class: `badge ${state}` }, state)];

/** @param {Summary} summary */
export const tournamentCard = (summary) =>
  html("a", { class: "card", href: `/tournament/${summary.name}`, "data-key": summary.name }, html("h3", {}, title(summary)), progress(summary));

/** @param {string} label @param {Element[]} headings @param {Element[]} rows */
const table = (label, headings, rows) =>
  html("div", { class: "card scroller", tabindex: 0, role: "region", "aria-label": label },
    html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)));

/** @param {string | number} text @param {string} [kind] */
const heading = (text, kind) => html("th", { scope: "col", class: kind }, text);
/** @param {string | number} text @param {string} [kind] */
const cell = (text, kind) => html("td", { class: kind }, text);
/** @param {string} name */
const nameCell = (name) => html("th", { scope: "row", class: "left" }, name);

/** @param {{tournaments: Summary[]}} data */
export const tournaments = (data) => [
  html("h1", {}, "Tournaments"),
  data.tournaments.length
    ? html("div", { class: "cards wide" }, data.tournaments.map(tournamentCard))
    : html("p", { class: "empty" }, "None yet. Connect and type ", html("code", {}, "HOST cup"), " to open one."),
];

/** @param {Summary & {standings: Standing[]}} data */
export function tournament(data) {
  const standing = (/** @type {Standing} */ row) =>
    html("tr", {}, cell(row.place, "quiet"), nameCell(row.name), cell(halves(row.points), "strong"), cell(row.games),
      [row.wins, row.draws, row.losses].map((count) => cell(count, "optional")),
      cell(Object.entries(row.forfeits).map(([reason, count]) => `${count} ${reason}`).join(", "), "left quiet"));
  const crossing = (/** @type {Standing} */ row, /** @type {number} */ index) =>
    html("tr", {}, cell(index + 1, "quiet"), nameCell(row.name), row.against.map((score, other) => {
      if (!score) return cell("", other === index ? "cross self" : "cross");
      return cell(halves(score.points), `cross ${["behind", "level", "ahead"][Math.sign(2 * score.points - score.games) + 1]}`);
    }));
  const headings = [heading("#"), heading("Name", "left"), heading("Points"), heading("Games"),
    ...["Won", "Drawn", "Lost"].map((text) => heading(text, "optional")), heading("Forfeits", "left")];
  return [
    html("h1", {}, title(data)),
    ...progress(data),
    data.state === "open" && html("p", { class: "empty" }, "To join, connect and type ", html("code", {}, `ENTER ${data.name}`)),
    data.standings.length > 0 && html("div", { class: "pair" },
      html("section", { id: "standings" }, html("h2", {}, "Standings"), table("Standings", headings, data.standings.map(standing))),
      html("section", { id: "crosstable" }, html("h2", {}, "Crosstable", html("small", {}, "each row's points against each column")),
        table("Crosstable", [heading("#"), heading("Name", "left"), ...data.standings.map((_, index) => heading(index + 1, "cross"))], data.standings.map(crossing)))),
  ];
}

/** @param {{has_store: boolean, pool: Pool, pools: Pool[], ratings: {name: string, rating: number, rd: number, games: number}[]}} data */
export function ratings(data) {
  const chip = (/** @type {Pool} */ pool) =>
    html("a", { href: `/ratings/${pool.name}`, "aria-current": pool.name === data.pool.name && "page" }, describe(pool.setup));
  const rows = data.ratings.map(({ name, rating, rd, games }, index) =>
    html("tr", {}, cell(index + 1, "quiet"), nameCell(name), cell(rating, "strong"), cell(`± ${2 * rd}`, "quiet"), cell(games)));
  const advice = data.has_store
    ? ["Nobody is rated here yet. Type ", html("code", {}, "REGISTER name"), " and then ", html("code", {}, "PLAY rated")]
    : ["This server keeps no accounts, so it has no ratings."];
  return [
    html("h1", {}, "Ratings"),
    html("nav", { class: "chips", "aria-label": "Kinds of game" }, data.pools.map(chip)),
    rows.length
      ? html("div", { class: "narrow" }, table("Ratings", [heading("#"), heading("Name", "left"), heading("Rating"), heading("Margin"), heading("Games")], rows))
      : html("p", { class: "empty" }, advice),
  ];
}
