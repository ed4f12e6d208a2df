// Picks the view by the address, and keeps it fresh.

import { UNREACHABLE, explain, get, isNotFound, wait } from "./api.js";
import { find, html, placeholder, show } from "./dom.js";
import { front, withEndings } from "./front.js";
import { gameList } from "./games.js";
import { keepPlace } from "./place.js";
import { playerView } from "./player.js";
import { pauseAfterScene, pauseAfterTable, projector, sceneLoader } from "./projector.js";
import { ratings } from "./ratings.js";
import { Replay } from "./replay.js";
import { markWideTables } from "./table.js";
import { addressOf, figures, isOver, tournamentGames, tournaments } from "./tournaments.js";

/** @typedef {import("./games.js").GameList} GameList */
/** @typedef {import("./tournaments.js").Summary} Summary */
/** @typedef {import("./tournaments.js").Tournament} Tournament */
/**
 * `load` fetches what a view shows and `draw` draws it, every `pause` milliseconds, unless `pauseAfter` knows better.
 * `runOf` gives the tournament of a run of programs, whose server ends when it does.
 * @template T
 * @typedef {{tab: string, pause: number, pauseAfter?: (data: T) => number, runOf?: (data: T) => Summary | undefined,
 *   load: () => Promise<T>, draw: (data: T) => import("./dom.js").Child[]}} View
 */

const LIVE_MS = 500;
const SLOW_MS = 2000;
const RETRY_MS = 1000;
const CLOCK_MS = 100;

const [, name = "", subject = "", ...rest] = location.pathname.split("/");
const canPlay = document.documentElement.dataset.canPlay === "true";
const offline = find("#offline");

function followGame() {
  // While the server says nothing, nobody knows how the clocks stand.
  let shownAt = 0;
  const draw = () => replay.draw(offline.textContent ? shownAt : (shownAt = performance.now()));
  const replay = new Replay(() => replay.game && show(draw()), canPlay);
  setInterval(() => replay.clocks && replay.render(), CLOCK_MS);
  const load = async () => {
    try {
      replay.take(await get(`games/${subject}${location.search}`));
    } catch (error) {
      if (!isNotFound(error) || !replay.game) throw error;
      // It is between the hub and the store, or has been lost in a crash.
      if (replay.game.state === "running") replay.take({ ...replay.game, state: "lost", turn: null });
    }
    return replay.game;
  };
  follow({ tab: "/", pause: LIVE_MS, load, draw });
}

function followFront() {
  const load = async () => {
    /** @type {[import("./front.js").Overview, import("./front.js").Join]} */
    const [overview, join] = await Promise.all([get("overview"), get("join")]);
    // Nobody can join a run, so its front page is its tournament.
    const [run] = overview.is_run ? overview.tournaments : [];
    if (run) location.replace(addressOf(run));
    return { overview: { ...overview, running: await withEndings(overview.running) }, join };
  };
  follow({ tab: "/", pause: LIVE_MS, load, draw: ({ overview, join }) => front(overview, join, canPlay) });
}

function followRunningGames() {
  const load = async () => {
    /** @type {GameList} */
    const list = await get(`running${location.search}`);
    const games = await withEndings(list.games);
    // Games that have just ended keep others off this page, so the next page begins after the last on show.
    const hasMore = list.next !== null || list.games.some(({ id }) => !games.some((game) => game.id === id));
    return { games, next: hasMore ? games[games.length - 1].id : null };
  };
  follow({
    tab: "/",
    pause: LIVE_MS,
    load,
    draw: (list) => [html("h1", {}, "Running games"), ...gameList(list, "No more public games are under way.")],
  });
}

function followFinishedGames() {
  follow({
    tab: "/",
    pause: SLOW_MS,
    load: () => /** @type {Promise<GameList>} */ (get(`games${location.search}`)),
    draw: (list) => [html("h1", {}, "Finished games"), ...gameList(list, "No more public games are kept.")],
  });
}

function followTournaments() {
  follow({
    tab: "/tournaments",
    pause: LIVE_MS,
    load: () => get(`tournaments${location.search}`),
    draw: (data) => tournaments(data, canPlay),
  });
}

function followTournament() {
  const [tab, path] = ["/tournaments", ["tournaments", subject, ...rest].join("/")];
  if (/[?&](games|player)\b/.test(location.search)) {
    /** @returns {Promise<import("./tournaments.js").TournamentGames>} */
    const load = () => get(`${path}/games${location.search}`);
    follow({ tab, pause: SLOW_MS, load, draw: (list) => tournamentGames(list, subject) });
  } else if (new URLSearchParams(location.search).has("figures")) {
    const pauseAfter = (/** @type {{table: Tournament}} */ { table }) => Math.max(SLOW_MS, pauseAfterTable(table));
    follow({ tab, pause: SLOW_MS, load: () => loadFigures(path), pauseAfter, draw: figures });
  } else {
    follow({
      tab,
      pause: LIVE_MS,
      load: sceneLoader(path),
      pauseAfter: pauseAfterScene,
      runOf: ({ table }) => (table.is_run ? table : undefined),
      draw: (scene) => projector(scene, canPlay),
    });
  }
}

/** A ladder has ratings of its own, and a run's report has a better Elo, which knows of repeated games. @param {string} path */
async function loadFigures(path) {
  /** @type {Tournament} */
  const table = await get(path);
  const hasElo = table.kind !== "ladder" && !table.is_run && table.played > 0;
  /** @type {{strengths: {name: string}[]}} */
  const { strengths } = hasElo ? await get(`tournaments/${table.name}/${table.id}/strengths`) : { strengths: [] };
  return { table, strengths };
}

function followRatings() {
  follow({
    tab: "/ratings",
    pause: LIVE_MS,
    load: () => get(subject ? `ratings/${subject}` : "ratings"),
    draw: ratings,
  });
}

function followPlayer() {
  /** @returns {Promise<{player: import("./player.js").Player, list: GameList}>} */
  const load = async () => ({
    player: await get(`players/${subject}`),
    list: await get(`players/${subject}/games${location.search}`),
  });
  follow({ tab: "/ratings", pause: SLOW_MS, load, draw: playerView });
}

const VIEWS = new Map([
  ["", followFront],
  ["live", followRunningGames],
  ["games", followFinishedGames],
  ["tournaments", followTournaments],
  ["ratings", followRatings],
]);

/** The views whose address goes on to name something. */
const VIEWS_OF_ONE = new Map([
  ["game", followGame],
  ["ratings", followRatings],
  ["player", followPlayer],
  ["tournament", followTournament],
]);

/** @param {string} text */
const showMissing = (text) => show(placeholder(text, " ", html("a", { href: "/" }, "Go to the front page.")));

/** Says why the view is no longer fresh. @param {unknown} error @param {Summary | undefined} run */
function showFailure(error, run) {
  let text = explain(error);
  if (run && text === UNREACHABLE) {
    if (run.state === "finished")
      text = "The run has ended. If it was started with --out, the games are in its report.";
    else if (run.state === "abandoned")
      text = "The run was stopped early. The standings are in the terminal that started it.";
    else text = "The run has stopped, or cannot be reached. The latest standings are in the terminal that started it.";
  }
  offline.textContent = text;
  offline.classList.toggle("final", run !== undefined && isOver(run));
}

/** Once a run's server has gone, a link would lead nowhere and cost the reader the final table. @param {MouseEvent} event */
function keepFinalTable(event) {
  if (!offline.matches(".final:not(:empty)") || !(event.target instanceof Element) || !event.target.closest("a"))
    return;
  event.preventDefault();
}

/** @template T @param {View<T>} view */
async function follow({ tab, pause, pauseAfter, runOf, load, draw }) {
  markTab(tab);
  /** @type {string | null} */
  let shown = null;
  /** @type {Summary | undefined} */
  let run;
  for (;;) {
    try {
      // A run's server may be gone by the time that a hidden tab is shown again.
      if (!document.hidden || shown === null || run) {
        const data = await load();
        pause = pauseAfter?.(data) ?? pause;
        run = runOf?.(data);
        const text = JSON.stringify(data);
        offline.textContent = "";
        if (text !== shown) {
          show(draw(data));
          markWideTables();
        }
        if (shown === null) keepPlace();
        shown = text;
      }
    } catch (error) {
      if (isNotFound(error)) {
        offline.textContent = "";
        showMissing(error.message);
        shown = "";
      } else {
        showFailure(error, run);
      }
    }
    await wait(offline.textContent ? RETRY_MS : pause);
  }
}

function offerThemes() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("theme") ?? "";
  find("#theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem("theme", (dataset.theme = isDark ? "light" : "dark"));
  });
}

/** @param {string} tab */
const markTab = (tab) => find(`nav a[href="${tab}"]`).setAttribute("aria-current", "page");

const views = subject ? VIEWS_OF_ONE : VIEWS;
const followView = rest.length <= (name === "tournament" ? 1 : 0) && views.get(name);
if (name) document.title = `${subject || name} · noughts`;
if (canPlay && location.pathname !== "/play") import("./play/reminder.js");
if (followView) {
  followView();
} else if (location.pathname === "/play" && canPlay) {
  markTab("/play");
  import("./play/main.js");
} else {
  showMissing(
    name === "play" && !canPlay
      ? "This page only shows games. Start noughts with --web to play in it."
      : "Nothing is at this address.",
  );
}
offerThemes();
addEventListener("click", keepFinalTable);
