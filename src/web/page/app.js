// Picks the view by the address, and keeps it fresh.

import { find, html, show } from "./dom.js";
import { front, withEndings } from "./front.js";
import { gameList } from "./games.js";
import { keepPlace } from "./place.js";
import { playerView } from "./player.js";
import { ratings } from "./ratings.js";
import { Replay } from "./replay.js";
import { tournament, tournamentGames, tournaments } from "./tournaments.js";

/**
 * `load` fetches what a view shows and `draw` draws it, every `pause` milliseconds, unless `pauseAfter` knows better.
 * @typedef {{tab: string, pause: number, pauseAfter?: (data: any) => number, load: () => Promise<any>, draw: (data: any) => import("./dom.js").Child[]}} View
 */

const LIVE_MS = 500;
const SLOW_MS = 2000;
/** Its name may yet come to mean a newer one. */
const OVER_MS = 10000;
const RETRY_MS = 1000;
const PATIENCE_MS = 4000;
const CLOCK_MS = 100;

const [, name = "", subject = "", ...rest] = location.pathname.split("/");
const canPlay = document.documentElement.dataset.canPlay === "true";
const offline = find("#offline");

class NotFound extends Error {}

/** @param {string} path */
async function get(path) {
  const response = await fetch(`/api/${path}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status === 404) throw new NotFound((await response.json()).error);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

/** @param {import("./games.js").Game[]} running */
const lingering = (running) => withEndings(running, (id) => get(`games/${id}`).catch(() => null));

/** A crosstable grows with the square of its entrants, and changes no more once it is over. @param {import("./tournaments.js").Summary} summary */
function pauseAfterTable({ state, kind, entrants }) {
  if (state === "finished" || state === "abandoned") return OVER_MS;
  return Math.max(LIVE_MS, kind === "ladder" ? 2 * entrants : entrants ** 2 / 8);
}

/** @returns {View} */
function gameView() {
  // While the server says nothing, nobody knows how the clocks stand.
  let shownAt = 0;
  const draw = () => replay.draw(offline.textContent ? shownAt : (shownAt = performance.now()));
  const replay = new Replay(() => replay.game && show(draw()), canPlay);
  setInterval(() => replay.clocks && replay.render(), CLOCK_MS);
  const load = async () => {
    try {
      replay.take(await get(`games/${subject}${location.search}`));
    } catch (error) {
      if (!(error instanceof NotFound) || !replay.game) throw error;
      // It is between the hub and the store, or has been lost in a crash.
      if (replay.game.state === "running") replay.take({ ...replay.game, state: "lost", turn: null });
    }
    return replay.game;
  };
  return { tab: "/", pause: LIVE_MS, load, draw };
}

/** @type {Record<string, (() => View) | undefined>} */
const VIEWS = {
  "": () => ({
    tab: "/",
    pause: LIVE_MS,
    async load() {
      const [overview, join] = await Promise.all([get("overview"), get("join")]);
      return { overview: { ...overview, running: await lingering(overview.running) }, join };
    },
    draw: ({ overview, join }) => front(overview, join, canPlay),
  }),
  live: () => ({
    tab: "/",
    pause: LIVE_MS,
    load: () =>
      get(`running${location.search}`).then(async (list) => ({ ...list, games: await lingering(list.games) })),
    draw: (list) => [html("h1", {}, "Running games"), ...gameList(list, "No more public games are under way.")],
  }),
  games: () => ({
    tab: "/",
    pause: SLOW_MS,
    load: () => get(`games${location.search}`),
    draw: (list) => [html("h1", {}, "Finished games"), ...gameList(list, "No more public games are kept.")],
  }),
  tournaments: () => ({
    tab: "/tournaments",
    pause: LIVE_MS,
    load: () => get(`tournaments${location.search}`),
    draw: tournaments,
  }),
  ratings: () => ({ tab: "/ratings", pause: LIVE_MS, load: () => get("ratings"), draw: ratings }),
};

/** Those whose address goes on to name something. @type {Record<string, (() => View) | undefined>} */
const VIEWS_OF_ONE = {
  game: gameView,
  ratings: () => ({ tab: "/ratings", pause: LIVE_MS, load: () => get(`ratings/${subject}`), draw: ratings }),
  player: () => ({
    tab: "/ratings",
    pause: SLOW_MS,
    load: async () => ({
      player: await get(`players/${subject}`),
      list: await get(`players/${subject}/games${location.search}`),
    }),
    draw: playerView,
  }),
  tournament() {
    const path = ["tournaments", subject, ...rest].join("/");
    return /[?&](games|player)\b/.test(location.search)
      ? {
          tab: "/tournaments",
          pause: SLOW_MS,
          load: () => get(`${path}/games${location.search}`),
          draw: (list) => tournamentGames(list, subject),
        }
      : {
          tab: "/tournaments",
          pause: LIVE_MS,
          pauseAfter: pauseAfterTable,
          load: () => get(path),
          draw: (data) => tournament(data, canPlay),
        };
  },
};

/** @param {string} text */
const showMissing = (text) =>
  show(html("p", { class: "empty" }, text, " ", html("a", { href: "/" }, "Go to the front page.")));

/** @param {View} view */
async function follow({ pause, pauseAfter, load, draw }) {
  /** @type {string | null} */
  let shown = null;
  for (;;) {
    try {
      if (!document.hidden || shown === null) {
        const data = await load();
        pause = pauseAfter?.(data) ?? pause;
        const text = JSON.stringify(data);
        offline.textContent = "";
        if (text !== shown) show(draw(data));
        if (shown === null) keepPlace();
        shown = text;
      }
    } catch (error) {
      offline.textContent = error instanceof NotFound ? "" : "The server cannot be reached. Reconnecting…";
      if (error instanceof NotFound) {
        showMissing(error.message);
        shown = "";
      }
    }
    await new Promise((resolve) => setTimeout(resolve, offline.textContent ? RETRY_MS : pause));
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
const view = rest.length <= (name === "tournament" ? 1 : 0) && Object.hasOwn(views, name) ? views[name]?.() : undefined;
if (name) document.title = `${subject || name} · noughts`;
if (canPlay && location.pathname !== "/play") import("./play/reminder.js");
if (view) {
  markTab(view.tab);
  follow(view);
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
