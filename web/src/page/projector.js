// A tournament as a room sees it: how to join, then the table beside the boards, and then the winners.

import { get } from "./api.js";
import { code, html, placeholder, remark } from "./dom.js";
import { withEndings } from "./front.js";
import { cards } from "./games.js";
import { addresses } from "./links.js";
import { read } from "./play/storage.js";
import { bracket } from "./rounds.js";
import { otherViews, plainStandings, standingsSection } from "./standings.js";
import { addressOf, isOver, progress, takesEntries, title } from "./tournaments.js";
import { counted, endInWords, halves, listed, ordinal } from "./words.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./games.js").Game} Game */
/** @typedef {import("./games.js").GameList} GameList */
/** @typedef {import("./front.js").Join} Join */
/** @typedef {import("./tournaments.js").Tournament} Tournament */
/** `games` are those in play, or at the end the last one. @typedef {{table: Tournament, games: Game[], join: Join | null}} Scene */

const LIVE_MS = 500;
const SLOW_MS = 2000;
/** Its name may yet come to mean a newer one. */
const OVER_MS = 10000;
/** How long a finished game stays among the boards, so that its last move is seen. */
const LINGER_MS = 2000;
const MAX_BOARDS = 12;

/** A crosstable grows with the square of its entrants, and changes no more once it is over. @param {Tournament} table */
export function pauseAfterTable(table) {
  // A run's server goes soon after the run's end, and the page must then say so.
  if (isOver(table)) return table.is_run ? 2 * LIVE_MS : OVER_MS;
  const pause = Math.max(LIVE_MS, table.kind === "ladder" ? 2 * table.entrants : table.entrants ** 2 / 8);
  // A run waits only a few seconds for its pages to fetch the final table.
  return table.is_run ? Math.min(pause, SLOW_MS) : pause;
}

/** @param {Scene} scene */
export const pauseAfterScene = ({ table }) => (table.state === "running" ? LIVE_MS : pauseAfterTable(table));

/** @param {Tournament} table @returns {Promise<Game[]>} */
async function gamesOnShow(table) {
  if (table.state === "running") {
    /** @type {GameList} */
    const list = await get(table.is_run ? "running" : `running?tournament=${table.id}`);
    return withEndings(list.games, LINGER_MS);
  }
  /** @type {GameList | null} */
  const list = table.played ? await get(`tournaments/${table.name}/${table.id}/games`).catch(() => null) : null;
  return list?.games.slice(0, 1) ?? [];
}

/** The boards are fetched each time, and a large table less often. @param {string} path @returns {() => Promise<Scene>} */
export function sceneLoader(path) {
  /** @type {Tournament | undefined} */
  let table;
  /** @type {Join | null} */
  let join = null;
  let due = 0;
  return async () => {
    if (table?.state !== "running" || performance.now() >= due) {
      table = /** @type {Tournament} */ (await get(path));
      due = performance.now() + pauseAfterTable(table);
      // A laptop may change networks while people gather.
      if (!takesEntries(table) || table.is_run) join = null;
      else if (!join || table.state === "open") join = await get("join");
    }
    return { table, games: await gamesOnShow(table), join };
  };
}

/** @param {Tournament} table @param {Join} join @param {boolean} canPlay */
function invitation({ name, accounts, state }, { url, host, port }, canPlay) {
  const query = `enter=${name}`;
  const link = `${url ?? location.origin}/play?${query}`;
  const terminal = [code(`nc ${host ?? "localhost"} ${port}`), " and type ", code(`ENTER ${name}`)];
  const text = canPlay
    ? [
        html("h2", {}, url ? "To join, scan the code or open" : "Only this machine can join, at"),
        html("a", { id: "entry-link", href: `/play?${query}` }, code(link.replace("http://", ""))),
        !url && remark("To let others in, start with ", code(`--web 0.0.0.0:${location.port || 80}`)),
        state === "open" && host && remark("Or run ", terminal),
      ]
    : [html("h2", {}, "To join"), html("p", {}, "Run ", terminal)];
  return html(
    "section",
    { class: "invitation" },
    canPlay &&
      url &&
      html("img", { class: "qr", src: `/qr.svg?${query}`, alt: `A QR code for ${link}`, "data-key": link }),
    html("div", {}, text, accounts && remark("You need an account.")),
  );
}

/** @param {Tournament} table */
function arrivals({ standings }) {
  // The names shrink to share the area that they have.
  const letters = standings.reduce((sum, { name }) => sum + name.length + 3, 1);
  const chip = (/** @type {import("./standings.js").Standing} */ { name, status }) =>
    html("li", { class: `name ${status === "away" ? "quiet" : ""}`, "data-key": name }, name);
  return html(
    "section",
    { id: "arrivals", style: `--side: ${Math.sqrt(letters)};` },
    html("h2", {}, standings.length ? `${counted(standings.length, "entrant")} so far` : "Nobody has joined yet"),
    html("ul", {}, standings.map(chip)),
  );
}

/** @param {Tournament} table */
function whyNoGame({ standings, kind, paused, wait_seconds }) {
  const absent = standings.filter(({ status }) => status === "idle" || status === "away").map(({ name }) => name);
  if (paused) return "The server has restarted. Play goes on when the entrants are back.";
  if (!absent.length || kind === "ladder") return "No game is being played just now.";
  return `Waiting for ${listed(absent)}.${wait_seconds ? ` Anyone due to play has ${wait_seconds} seconds to return.` : ""}`;
}

/** The boards share the room that they have. @param {string} heading @param {Game[]} games @param {Child} whenEmpty */
function boards(heading, games, whenEmpty) {
  const shown = games.slice(0, MAX_BOARDS);
  const columns = shown.length < 3 ? shown.length : Math.ceil(Math.sqrt(1.4 * shown.length));
  return html(
    "section",
    { id: "in-play", style: `--columns: ${columns};` },
    html("h2", {}, heading, games.length > shown.length && html("a", { href: "/live" }, "More running games ›")),
    shown.length ? cards("running", shown) : whenEmpty,
  );
}

/** The first three places. @param {Tournament} table */
function winners({ standings, kind, state }) {
  const level = (/** @type {number} */ place) => {
    const rows = standings.filter((row) => row.place === place);
    const score = kind === "ladder" ? rows[0]?.rating : kind !== "knockout" && halves(rows[0]?.points ?? 0);
    const names = html("strong", { class: "name" }, listed(rows.map(({ name }) => name)));
    return rows.length > 0 && html("li", { class: `place-${place}` }, html("span", {}, ordinal(place)), names, score);
  };
  const isSplit = (/** @type {import("./standings.js").Standing} */ row) =>
    row.place <= 3 && standings.some(({ points, place }) => points === row.points && place !== row.place);
  const goesByPoints = kind !== "ladder" && kind !== "knockout";
  return html(
    "section",
    { id: "winners", class: "card" },
    html("h2", {}, state === "finished" ? "Winners" : "Leaders at the end"),
    html("ol", {}, [1, 2, 3].map(level)),
    goesByPoints && standings.some(isSplit) && remark("A tie-break separates equal scores."),
  );
}

/** The rounds around the current one, as many as leave room for the boards. @param {Tournament} table */
function nearRounds({ rounds, round }) {
  const count = innerWidth < 1500 ? 3 : 4;
  const start = Math.max(0, Math.min((round?.[0] ?? 1) - 1, rounds.length - count));
  return rounds.slice(start, start + count);
}

/** @param {Tournament} table */
function mainView(table) {
  if (table.kind === "knockout" && table.rounds.length) return bracket(nearRounds(table));
  return table.is_run ? standingsSection(table) : plainStandings(table);
}

/** @param {Tournament} table @param {boolean} offersControls */
function links(table, offersControls) {
  const address = addressOf(table);
  const isHosted = offersControls && !isOver(table) && read().seat?.hosted?.includes(table.name);
  const results = [
    html(
      "a",
      { href: `${address}?figures` },
      table.kind === "ladder" || table.is_run ? "All figures" : "Tie-breaks and Elo",
    ),
    html("a", { href: `${address}?games` }, "All its games"),
    html("a", { href: `/api/tournaments/${table.name}/${table.id}/standings.csv`, download: "" }, "Download CSV"),
  ];
  return html(
    "nav",
    { "aria-label": "More of this tournament" },
    isHosted &&
      html("a", { id: "manage", class: "strong", href: `/play?manage=${table.name}` }, "Your controls as host"),
    table.state === "open" ? [] : results,
  );
}

/** @param {Scene} scene @param {boolean} canPlay */
function columns({ table, games, join }, canPlay) {
  const way = join && invitation(table, join, canPlay);
  if (table.state === "open") return [way, arrivals(table)];
  if (!table.standings.length) return [way];
  const side = isOver(table)
    ? [table.played > 0 && winners(table), games.length > 0 && boards("The last game", games, null)]
    : [boards("In play", games, placeholder(whyNoGame(table))), way];
  return [mainView(table), html("div", { class: "side-column" }, side)];
}

/** @param {Scene} scene @param {boolean} canPlay @param {Child} [controls] what its host sees above it */
export function projector(scene, canPlay, controls) {
  const { table } = scene;
  addresses.tournament = addressOf(table);
  const ending = table.state === "abandoned" && endInWords(table.is_run ? "run" : table.cause, table.played > 0);
  const screen = html(
    "div",
    { class: `projector ${table.state} ${controls ? "with-controls" : ""}`, "data-key": table.id },
    controls,
    html("div", { class: "headline" }, html("h1", {}, title(table)), links(table, canPlay && !controls)),
    progress(table),
    ending && html("p", { class: "notice", id: "ending" }, ending),
    html("div", { class: "columns" }, columns(scene, canPlay)),
  );
  // A run's server goes when the run ends, and its other views could then not be fetched.
  const rest = table.is_run && [table.kind === "knockout" && standingsSection(table), ...otherViews(table)];
  return [screen, rest && html("div", { class: "pair" }, rest)];
}
