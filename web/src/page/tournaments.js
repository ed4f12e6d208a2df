// The views of tournaments.

import { code, footnote, html, placeholder, subtitle } from "./dom.js";
import { gameList } from "./games.js";
import { pageLinks, playerLink } from "./links.js";
import { cell, heading, table, who, whoHeading } from "./table.js";
import { CAUSES, counted, describe } from "./words.js";

/**
 * @typedef {{id: string, name: string, date: string | null, kind: string, state: string, paused: boolean,
 *   setup: import("./board.js").Setup, turn_seconds: number | null, clock_seconds: number[] | null, entrants: number, played: number, games: number}} Summary
 */
/**
 * @typedef {{place: number, name: string, points: number, games: number, wins: number, draws: number, losses: number,
 *   sonneborn_berger?: number, elo?: number, elo_margin?: number, tier?: number, rating?: number, rd?: number, provisional?: boolean,
 *   unplayed?: number, forfeits: Record<string, number>, causes?: Record<string, number>,
 *   against: ({points: number, games: number} | null)[]}} Standing
 */
/** @typedef {Summary & {standings: Standing[], is_run: boolean}} Tournament */
/** @typedef {import("./games.js").GameList & {unplayed: {name: string, games: number}[]}} TournamentGames */

/** @param {Summary} summary */
export const isOver = ({ state }) => state === "finished" || state === "abandoned";

/** @param {number} points */
export const halves = (points) => (points % 1 ? `${Math.floor(points) || ""}½` : String(points));

/** @param {Summary} summary */
export const addressOf = ({ name, id }) => `/tournament/${name}/${id}`;

/** @param {Summary} summary */
export const takesEntries = ({ kind, state }) => state === (kind === "ladder" ? "running" : "open");

/** @param {Summary} summary */
export const terms = ({ setup, turn_seconds, clock_seconds }) =>
  [
    describe(setup),
    turn_seconds && `${turn_seconds} s a move`,
    clock_seconds && `${clock_seconds.join(" + ")} s a game`,
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {Summary} summary */
function progress(summary) {
  const { date, kind, state, paused, entrants, played, games } = summary;
  const day = date && new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const count =
    kind === "ladder"
      ? counted(played, "game")
      : state !== "open" && `${played.toLocaleString()} of ${counted(games, "game")}`;
  return [
    subtitle([day, terms(summary), counted(entrants, "entrant"), count].filter(Boolean).join(" · ")),
    paused && subtitle("The server has restarted, and this waits until an entrant logs in."),
    kind !== "ladder" && html("progress", { max: games || 1, value: played, "aria-label": "Games played" }),
  ];
}

/** @param {Summary} summary */
function title({ name, kind, state, paused }) {
  let badge = state;
  if (paused) badge = "paused";
  else if (state === "abandoned") badge = "stopped early";
  return [
    html("span", { class: "name" }, name),
    kind === "ladder" && html("span", { class: "badge" }, kind),
    html("span", { class: `badge ${paused ? "open" : state}` }, badge),
  ];
}

/** @param {Summary} summary */
export const tournamentCard = (summary) =>
  html(
    "a",
    { class: "card", href: addressOf(summary), "data-key": summary.id },
    html("h3", {}, title(summary)),
    progress(summary),
  );

/** @param {{tournaments: Summary[], next: string | null}} data */
export const tournaments = (data) => [
  html("h1", {}, "Tournaments"),
  data.tournaments.length
    ? html("div", { class: "cards wide" }, data.tournaments.map(tournamentCard))
    : placeholder(
        "None yet. Connect with the front page's ",
        code("nc"),
        " command and type ",
        code("HOST cup"),
        ". Once everyone has entered, ",
        code("BEGIN cup"),
        " starts it.",
      ),
  pageLinks(data.next),
];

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
function merits({ rd, provisional, elo, elo_margin, tier, sonneborn_berger }) {
  if (rd !== undefined) return [["Margin", rd ? `± ${2 * rd}${provisional ? ", provisional" : ""}` : "fixed"]];
  if (elo === undefined) return [["Tie-break", sonneborn_berger]];
  return [
    ["Tie-break", sonneborn_berger],
    ["Elo", `${elo > 0 ? "+" : ""}${elo} ± ${elo_margin}`],
    ["Tier", tier],
  ];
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

/** @param {Standing[]} standings @param {import("./dom.js").Child} link beside the heading */
const ladderTable = (standings, link) =>
  html(
    "section",
    { id: "standings", class: "narrow" },
    html("h2", {}, "Standings", link),
    standingsTable(standings),
    footnote(
      "Everyone starts at 1500. The margin is how far a rating may be out, beside those of its opponents. One with a ? is provisional: it needs more games against near opponents.",
    ),
  );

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

/** @param {Standing[]} standings @param {import("./dom.js").Child} [link] beside the heading */
export const tables = (standings, link) =>
  html(
    "div",
    { class: "pair" },
    html(
      "section",
      { id: "standings" },
      html("h2", {}, "Standings", link),
      standingsTable(standings),
      footnote(
        "Places go by points, then by the tie-break, then by wins. A win is 1 point and a draw ½. The tie-break (Sonneborn-Berger) adds up the points taken from each opponent, times that opponent's total.",
      ),
      standings[0]?.elo !== undefined &&
        footnote(
          "Elo decides no place. It is strength against the average, and is within its margin 19 times in 20. Entrants in the same tier are too close to rank with confidence.",
        ),
    ),
    html(
      "section",
      { id: "crosstable" },
      html("h2", {}, "Crosstable"),
      crosstable(standings),
      footnote("Each row's points against the entrant of each column's letter. A score leads to its games."),
    ),
  );

/** @param {Tournament} data @param {boolean} canPlay */
export const tournament = (data, canPlay) => [
  html("h1", {}, title(data)),
  ...progress(data),
  data.state === "abandoned" &&
    html(
      "p",
      { class: "entry-hint" },
      `This ${data.is_run ? "run" : "tournament"} was stopped before all its games were played.`,
    ),
  takesEntries(data) &&
    html(
      "p",
      { class: data.standings.length ? "entry-hint" : "empty" },
      canPlay && html("a", { class: "button primary", href: `/play?enter=${data.name}` }, "Enter"),
      canPlay ? " or connect and type " : "To join, connect and type ",
      code(`ENTER ${data.name}`),
      data.kind === "ladder" && ". It needs an account.",
    ),
  data.standings.length > 0 &&
    (data.kind === "ladder" ? ladderTable : tables)(
      data.standings,
      data.state !== "open" && html("a", { href: "?games" }, "All its games ›"),
    ),
];

/** @param {TournamentGames} list @param {string} name */
export function tournamentGames(list, name) {
  const [player, opponent] = ["player", "opponent"].map((key) => new URLSearchParams(location.search).get(key));
  const isAsked = (/** @type {string} */ entrant) =>
    !player || [player, opponent].some((asked) => asked?.toLowerCase() === entrant.toLowerCase());
  const unplayed = list.unplayed.filter((row) => isAsked(row.name));
  return [
    subtitle(html("a", { class: "name", href: location.pathname }, `‹ ${name}`)),
    html(
      "h1",
      {},
      html(
        "span",
        { class: "name" },
        player ? playerLink(player) : "All games",
        opponent && " against ",
        opponent && playerLink(opponent),
      ),
    ),
    ...unplayed.map((row) =>
      subtitle(
        `${row.name} forfeited ${counted(row.games, "game")} of this tournament unplayed. An unplayed game has no replay.`,
      ),
    ),
    ...gameList(list, "None has been played, or they are no longer kept."),
  ];
}
