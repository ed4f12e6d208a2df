// The views of tournaments.

import { html } from "./dom.js";
import { gameList } from "./games.js";
import { cell, heading, table, who, whoHeading } from "./table.js";
import { counted, describe } from "./words.js";

/** @typedef {{name: string, state: string, setup: import("./board.js").Setup, entrants: number, played: number, games: number}} Summary */
/**
 * @typedef {{place: number, name: string, points: number, games: number, wins: number, draws: number, losses: number,
 *   sonneborn_berger?: number, elo?: number, elo_margin?: number, forfeits: Record<string, number>, against: ({points: number, games: number} | null)[]}} Standing
 */

/** @param {number} points */
export const halves = (points) => (points % 1 ? `${Math.floor(points) || ""}½` : String(points));

/** @param {Summary} summary */
const progress = ({ state, setup, entrants, played, games }) => [
  html("p", { class: "kind" }, `${describe(setup)} · ${counted(entrants, "entrant")}`, state !== "open" && ` · ${played.toLocaleString()} of ${counted(games, "game")}`),
  html("progress", { max: games || 1, value: played, "aria-label": "Games played" }),
];

/** @param {Summary} summary */
const title = ({ name, state }) => [html("span", { class: "name" }, name), html("span", { class: `badge ${state}` }, state)];

/** @param {Summary} summary */
export const tournamentCard = (summary) =>
  html("a", { class: "card", href: `/tournament/${summary.name}`, "data-key": summary.name }, html("h3", {}, title(summary)), progress(summary));

/** @param {{tournaments: Summary[]}} data */
export const tournaments = (data) => [
  html("h1", {}, "Tournaments"),
  data.tournaments.length
    ? html("div", { class: "cards wide" }, data.tournaments.map(tournamentCard))
    : html("p", { class: "empty" }, "None yet. Connect with the front page's ", html("code", {}, "nc"), " command and type ", html("code", {}, "HOST cup"),
        ". Once everyone has entered, ", html("code", {}, "BEGIN cup"), " starts it."),
];

/** @param {Standing[]} standings */
const hasElo = (standings) => standings[0]?.elo !== undefined;

/** @param {Standing} row @param {number} place */
const entrant = (row, place) => who(place, html("a", { href: `?player=${row.name}` }, row.name), halves(row.points));

/** @param {Standing[]} standings */
function standingsTable(standings) {
  const hasForfeits = standings.some(({ forfeits }) => Object.keys(forfeits).length);
  const merit = (/** @type {Standing} */ { elo, elo_margin, sonneborn_berger }) =>
    elo === undefined ? sonneborn_berger : `${elo > 0 ? "+" : ""}${elo} ± ${elo_margin}`;
  const headings = [whoHeading("Points"), ...[hasElo(standings) ? "Elo" : "Tie-break", "Games", "Won", "Drawn", "Lost"].map((text) => heading(text))];
  const rows = standings.map((row) =>
    html("tr", {}, entrant(row, row.place), cell(merit(row), "quiet"), [row.games, row.wins, row.draws, row.losses].map((count) => cell(count)),
      hasForfeits && cell(Object.entries(row.forfeits).map(([reason, count]) => `${count} ${reason}`).join(", "), "left quiet")));
  return table("Standings", hasForfeits ? [...headings, heading("Forfeits", "left")] : headings, rows);
}

/** @param {Standing[]} standings */
function crosstable(standings) {
  const rows = standings.map((row, index) =>
    html("tr", {}, entrant(row, index + 1), row.against.slice(0, standings.length).map((score, column) => {
      if (!score) return cell("", column === index ? "cross self" : "cross");
      const opponent = standings[column].name;
      const title = `${row.name} took ${halves(score.points)} of ${score.games} from ${opponent}`;
      const link = html("a", { href: `?player=${row.name}&opponent=${opponent}`, title, "aria-label": title }, halves(score.points));
      return cell(link, `cross ${["behind", "level", "ahead"][Math.sign(2 * score.points - score.games) + 1]}`);
    })));
  return table("Crosstable", [whoHeading("Points"), ...standings.map(({ name }, index) => heading(index + 1, "cross", name))], rows);
}

/** @param {Standing[]} standings @param {import("./dom.js").Child} [link] beside the heading */
export const tables = (standings, link) =>
  html("div", { class: "pair" },
    html("section", { id: "standings" },
      html("h2", {}, "Standings", link),
      standingsTable(standings),
      html("p", { class: "note" },
        "A win is 1 point and a draw ½. Among equals, the tie-break (Sonneborn-Berger) favours whoever scored against the stronger opponents: the points taken from each, times that opponent's total. Then more wins decide.",
        hasElo(standings) && " Elo is strength against the average, and is within its margin 19 times in 20.")),
    html("section", { id: "crosstable" },
      html("h2", {}, "Crosstable"),
      crosstable(standings),
      html("p", { class: "note" }, "Each row's points against the entrant of each column's number. A score leads to its games.")));

/** @param {Summary & {standings: Standing[]}} data @param {boolean} canPlay */
export const tournament = (data, canPlay) => [
  html("h1", {}, title(data)),
  ...progress(data),
  data.state === "open" && html("p", { class: "empty" },
    canPlay && html("a", { class: "button primary", href: `/play?enter=${data.name}` }, "Enter"),
    canPlay ? " or connect and type " : "To join, connect and type ", html("code", {}, `ENTER ${data.name}`)),
  data.standings.length > 0 && tables(data.standings, data.state !== "open" && html("a", { href: "?games" }, "All its games ›")),
];

/** @param {import("./games.js").GameList} list @param {string} name */
export function tournamentGames(list, name) {
  const query = new URLSearchParams(location.search);
  return [
    html("p", { class: "kind" }, html("a", { class: "name", href: location.pathname }, `‹ ${name}`)),
    html("h1", {}, [query.get("player"), query.get("opponent")].filter(Boolean).join(" against ") || "All games"),
    ...gameList(list, "None has been played, or they are no longer kept."),
  ];
}
