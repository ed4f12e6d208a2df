// The tables of a tournament, for its page and for its report.

import { footnote, html } from "./dom.js";
import { playerLink } from "./links.js";
import { bracket, swissRounds } from "./rounds.js";
import { cell, heading, table, who, whoHeading } from "./table.js";
import { CAUSES, STATUSES, halves } from "./words.js";

/**
 * @typedef {{place: number, name: string, points: number, games: number, wins: number, draws: number, losses: number,
 *   sonneborn_berger?: number, buchholz?: number, byes?: number,
 *   elo?: number, elo_margin?: number, tier?: number, rating?: number, rd?: number, provisional?: boolean,
 *   unplayed?: number, status?: string | null, forfeits: Record<string, number>, causes?: Record<string, number>,
 *   against: ({points: number, games: number} | null)[]}} Standing
 */
/** @typedef {{kind: string, standings: Standing[], rounds: import("./rounds.js").Round[], challenger: string | null}} Results */

/** A longer table on a projector is split into columns. */
const ROWS_IN_SIGHT = 30;

/** How each format ranks its entrants. @type {Record<string, string>} */
const ORDER = {
  "round-robin":
    "Entrants are ranked by points, then by the tie-break, then by wins. A win scores 1 and a draw ½. The tie-break (Sonneborn-Berger) multiplies the points scored against each opponent by that opponent's total, and adds up the results.",
  swiss:
    "Entrants are ranked by points, then by Buchholz, then by Sonneborn-Berger. A win scores 1 and a draw ½. Buchholz is the sum of the opponents' points. A bye (a round with no opponent) counts as drawn games.",
  knockout: "Entrants are ranked by the round that they reached.",
  gauntlet:
    "Entrants are ranked by their percentage score against the challenger. The challenger is ranked as if it had scored 50%.",
  ladder:
    "Everyone starts at 1500. The margin shows how uncertain a rating is, relative to the opponents' ratings. A rating marked ? is provisional: the player needs more games against opponents of similar strength.",
};

/** @param {Standing} row */
const entrant = (row) =>
  who(
    row.place,
    playerLink(row.name),
    row.rating === undefined ? halves(row.points) : `${row.rating}${row.provisional ? "?" : ""}`,
  );

/**
 * The headings and values of the columns beside the score. The tie-break is first, because it decides the order.
 * @param {Standing} row @returns {[string, string | number | undefined][]}
 */
function merits({ rd, provisional, elo, elo_margin, tier, sonneborn_berger, buchholz, byes }) {
  if (rd !== undefined) return [["Margin", rd ? `± ${2 * rd}${provisional ? ", provisional" : ""}` : "fixed"]];
  /** @type {[string, string | number | undefined][]} */
  const columns = [
    ["Tie-break", sonneborn_berger],
    ["Buchholz", buchholz && halves(buchholz)],
    ["Byes", byes],
    ["Elo", elo === undefined ? elo : `${elo > 0 ? "+" : ""}${elo} ± ${elo_margin}`],
    ["Tier", tier],
  ];
  return columns.filter(([, value]) => value !== undefined);
}

/** @param {Standing} row */
function forfeitsInWords({ forfeits, causes, unplayed }) {
  const parts = Object.entries(causes ?? forfeits).map(([kind, count]) => `${CAUSES[kind] ?? kind} (${count})`);
  return parts.join(", ") + (unplayed ? `; ${unplayed} unplayed` : "");
}

/** @param {Standing[]} standings */
function standingsTable(standings) {
  const [first] = standings;
  if (!first) return null;
  const hasForfeits = standings.some(({ forfeits }) => Object.keys(forfeits).length);
  const names = [...merits(first).map(([name]) => name), "Games", "Won", "Drawn", "Lost"];
  const headings = [
    whoHeading(first.rating === undefined ? "Points" : "Rating"),
    ...names.map((text) => heading(text)),
  ];
  const games = (/** @type {Standing} */ { name, games }) =>
    html("a", { href: `?player=${name}`, title: `The games of ${name}` }, `${games} ›`);
  const rows = standings.map((row) =>
    html(
      "tr",
      {},
      entrant(row),
      merits(row).map(([, value]) => cell(value, "quiet")),
      cell(games(row), "link"),
      [row.wins, row.draws, row.losses].map((count) => cell(count)),
      hasForfeits && cell(forfeitsInWords(row), "left quiet"),
    ),
  );
  return table("Standings", hasForfeits ? [...headings, heading("Forfeits", "left")] : headings, rows);
}

/** Only places and points, and what each entrant is doing. @param {Results & {state: string}} results */
export function plainStandings({ kind, state, standings, rounds }) {
  const pairings = kind === "swiss" && state === "running" ? rounds[rounds.length - 1]?.pairings : undefined;
  const activity = (/** @type {Standing} */ { name, status }) => {
    const entrants = pairings?.find((pairing) => pairing.entrants.some((it) => it?.name === name))?.entrants;
    const opponent = entrants?.find((it) => it?.name !== name)?.name;
    if (status === "playing" && opponent) return `plays ${opponent}`;
    return STATUSES[status ?? ""] ?? (entrants && !opponent && "has a bye");
  };
  const row = (/** @type {Standing} */ row) =>
    html("tr", {}, entrant(row), state === "running" && cell(activity(row), "left quiet status"));
  const headings = () => [
    whoHeading(kind === "ladder" ? "Rating" : "Points"),
    ...(state === "running" ? [heading("Now", "left status")] : []),
  ];
  const count = Math.min(2, Math.ceil(standings.length / ROWS_IN_SIGHT));
  const length = Math.ceil(standings.length / count);
  const part = (/** @type {unknown} */ _, /** @type {number} */ index) =>
    table("Standings", headings(), standings.slice(index * length, (index + 1) * length).map(row));
  return html(
    "section",
    { id: "standings", class: "plain", style: `--parts: ${count};` },
    html("h2", {}, "Standings"),
    html("div", { class: "parts" }, Array.from({ length: count }, part)),
  );
}

/** A to Z, then AA. A number would be taken for a place, which entrants may share. @param {number} index @returns {string} */
const columnName = (index) =>
  (index < 26 ? "" : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** @param {Standing[]} standings */
function crosstable(standings) {
  const rows = standings.map((row, index) =>
    html(
      "tr",
      {},
      entrant(row),
      cell(columnName(index), "key"),
      row.against.slice(0, standings.length).map((score, column) => {
        if (!score) return cell("", column === index ? "cross self" : "cross");
        const opponent = standings[column].name;
        const title = `${row.name} took ${halves(score.points)} of ${score.games} from ${opponent}`;
        const link = html(
          "a",
          { href: `?player=${row.name}&opponent=${opponent}`, title, "aria-label": title },
          halves(score.points),
        );
        return cell(link, `cross ${["behind", "level", "ahead"][Math.sign(2 * score.points - score.games) + 1]}`);
      }),
    ),
  );
  const columns = standings.map(({ name }, index) => heading(columnName(index), "cross", name));
  return table("Crosstable", [whoHeading("Points"), heading("", "key"), ...columns], rows);
}

/** The standings with all their figures. @param {Results} results */
export const standingsSection = ({ kind, standings, challenger }) =>
  html(
    "section",
    { id: "standings" },
    html("h2", {}, "Standings"),
    standingsTable(standings),
    footnote(ORDER[kind], challenger && ` The challenger is ${challenger}.`),
    standings[0]?.elo !== undefined &&
      footnote(
        "Elo estimates strength relative to the average entrant, with a 95% margin of error. It does not affect the places. Entrants in the same tier are too close to rank with confidence.",
      ),
  );

/** @param {Standing[]} standings */
const crosstableSection = (standings) =>
  html(
    "section",
    { id: "crosstable" },
    html("h2", {}, "Crosstable"),
    crosstable(standings),
    footnote(
      "Each cell shows the points that the row's entrant scored against the column's entrant. The letters identify the entrants. Select a score to see its games.",
    ),
  );

/** What a format shows besides its standings or its bracket. @param {Results} results */
export const otherViews = ({ kind, standings, rounds }) => [
  kind === "swiss" && swissRounds(rounds),
  kind === "round-robin" && crosstableSection(standings),
];

/** Every view of the results. @param {Results} results */
export const tables = (results) =>
  html(
    "div",
    { class: "pair" },
    results.kind === "knockout" && results.rounds.length > 0 && bracket(results.rounds),
    standingsSection(results),
    otherViews(results),
  );
