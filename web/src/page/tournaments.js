// The views of tournaments.

import { code, html, placeholder, subtitle } from "./dom.js";
import { cards, gameList } from "./games.js";
import { pageLinks, playerLink } from "./links.js";
import { ladderTable, tables } from "./standings.js";
import { counted, describe } from "./words.js";

/**
 * @typedef {{id: string, name: string, date: string | null, kind: string, state: string, paused: boolean,
 *   setup: import("./board.js").Setup, turn_seconds: number | null, clock_seconds: number[] | null, entrants: number, played: number, games: number,
 *   round: number[] | null}} Summary
 */
/** @typedef {Summary & import("./standings.js").Results & {is_run: boolean}} Tournament */
/** @typedef {import("./games.js").GameList & {unplayed: {name: string, games: number}[]}} TournamentGames */

/** @param {Summary} summary */
export const isOver = ({ state }) => state === "finished" || state === "abandoned";

/** @param {Summary} summary */
export const addressOf = ({ name, id }) => `/tournament/${name}/${id}`;

/** @param {Summary} summary */
export function takesEntries({ kind, state, round }) {
  if (state !== "running") return state === "open";
  return kind === "ladder" || (kind === "swiss" && (!round || round[0] < round[1]));
}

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
  const { date, kind, state, paused, entrants, played, games, round } = summary;
  const day = date && new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const count =
    kind === "ladder"
      ? counted(played, "game")
      : state !== "open" && `${played.toLocaleString()} of ${counted(games, "game")}`;
  const stage = state === "running" && round && `round ${round[0]} of ${round[1]}`;
  return [
    subtitle([day, terms(summary), counted(entrants, "entrant"), stage, count].filter(Boolean).join(" · ")),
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
    kind !== "round-robin" && html("span", { class: "badge" }, kind),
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

/** @param {import("./games.js").Game[]} games */
const boardsInPlay = (games) =>
  html(
    "section",
    { id: "in-play" },
    html("h2", {}, "In play"),
    games.length ? cards("running", games) : placeholder("No game is being played just now."),
  );

/** @param {Tournament} data @param {import("./games.js").Game[]} running */
function results(data, running) {
  const link = data.state !== "open" && html("a", { href: "?games" }, "All its games ›");
  if (data.kind === "ladder") return ladderTable(data.standings, link);
  return tables(data, link, data.state === "running" && !data.paused && boardsInPlay(running));
}

/** @param {Tournament} data @param {import("./games.js").Game[]} running @param {boolean} canPlay */
export const tournament = (data, running, canPlay) => [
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
  data.standings.length > 0 && results(data, running),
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
