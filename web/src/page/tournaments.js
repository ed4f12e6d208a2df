// The views of tournaments.

import { code, html, placeholder, subtitle } from "./dom.js";
import { gameList } from "./games.js";
import { pageLinks, playerLink } from "./links.js";
import { tables } from "./standings.js";
import { counted, describe } from "./words.js";

/**
 * @typedef {{id: string, name: string, date: string | null, kind: string, state: string, paused: boolean,
 *   setup: import("./board.js").Setup, turn_seconds: number | null, clock_seconds: number[] | null, entrants: number, played: number, games: number,
 *   round: number[] | null, cause: string | null, accounts: boolean}} Summary
 */
/** @typedef {Summary & import("./standings.js").Results & {is_run: boolean, wait_seconds: number | null}} Tournament */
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
export function progress(summary) {
  const { date, kind, state, paused, entrants, played, games } = summary;
  const day = date && new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const count =
    kind === "ladder"
      ? counted(played, "game")
      : state !== "open" && `${played.toLocaleString()} of ${counted(games, "game")}`;
  return [
    subtitle([day, terms(summary), counted(entrants, "entrant"), count].filter(Boolean).join(" · ")),
    paused && subtitle("The server has restarted. The tournament is paused until an entrant logs in."),
    kind !== "ladder" &&
      state !== "open" &&
      html("progress", { max: games || 1, value: played, "aria-label": "Games played" }),
  ];
}

/** @param {Summary} summary */
export function title({ name, kind, state, paused, played, round }) {
  let badge = state;
  if (paused) badge = "paused";
  else if (state === "abandoned") badge = played ? "ended early" : "called off";
  return [
    html("span", { class: "name" }, name),
    html("span", { class: "badge" }, kind.replace("-", " ")),
    html("span", { class: `badge ${paused ? "open" : state}` }, badge),
    state === "running" && round && html("span", { class: "badge round" }, `Round ${round[0]} of ${round[1]}`),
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

/** @param {{tournaments: Summary[], next: string | null}} data @param {boolean} canPlay */
export function tournaments(data, canPlay) {
  const advice = canPlay
    ? ["None yet."]
    : [
        "None yet. To open one here, start noughts with ",
        code("--web"),
        ". From a terminal, connect and type ",
        code("HOST cup"),
        ".",
      ];
  return [
    html(
      "div",
      { class: "headline" },
      html("h1", {}, "Tournaments"),
      canPlay && html("a", { class: "button primary", href: "/play?host" }, "Host a tournament"),
    ),
    data.tournaments.length
      ? html("div", { class: "cards wide" }, data.tournaments.map(tournamentCard))
      : placeholder(advice),
    pageLinks(data.next),
  ];
}

/** @param {{table: Tournament, strengths: {name: string}[]}} data */
export function figures({ table, strengths }) {
  const standings = table.standings.map((row) => ({ ...row, ...strengths.find(({ name }) => name === row.name) }));
  return [
    subtitle(html("a", { class: "name", href: location.pathname }, `‹ ${table.name}`)),
    html("h1", {}, title(table)),
    ...progress(table),
    standings.length > 0 && tables({ ...table, standings }),
  ];
}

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
    ...gameList(list, "No games have been played, or the games are no longer stored."),
  ];
}
