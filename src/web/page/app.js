// Picks the view by the address, keeps it fresh, and listens to the keyboard.

import { html, update } from "./dom.js";
import { oneGame, overview } from "./games.js";
import { ratings, tournament, tournaments } from "./tables.js";

const POLL_MS = 500;
const RETRY_MS = 1000;
const PATIENCE_MS = 4000;
const CLOCK_MS = 100;

const [, view = "", subject = ""] = location.pathname.split("/");
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const offline = /** @type {HTMLElement} */ (document.querySelector("#offline"));

/** @type {any} */
let data = null;
let fetchedAt = 0;
const inAddress = location.hash.match(/^#(\d+)$/);
/** The move that is shown of a game, or null to follow the latest. @type {number | null} */
let step = inAddress ? Number(inAddress[1]) : null;

/** @type {Record<string, {tab: string, source: string, draw: (data: any) => import("./dom.js").Child[]}>} */
const VIEWS = {
  "": { tab: "/", source: "overview", draw: overview },
  game: { tab: "/", source: `games/${subject}`, draw: (game) => oneGame(game, performance.now() - fetchedAt, step) },
  tournaments: { tab: "/tournaments", source: "overview", draw: tournaments },
  tournament: { tab: "/tournaments", source: `tournaments/${subject}`, draw: tournament },
  ratings: { tab: "/ratings", source: subject ? `ratings/${subject}` : "ratings", draw: ratings },
};
const { tab, source, draw } = VIEWS[view];

function render() {
  if (data) update(main, html("main", {}, data.error ? html("p", { class: "empty" }, data.error) : draw(data)));
}

async function poll() {
  let pause = POLL_MS;
  try {
    if (!document.hidden || !data) {
      const response = await fetch(`/api/${source}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
      if (!response.ok && response.status !== 404) throw new Error(response.statusText);
      data = await response.json();
      fetchedAt = performance.now();
      offline.textContent = "";
    }
  } catch {
    offline.textContent = "The server cannot be reached. Reconnecting…";
    pause = RETRY_MS;
  }
  render();
  setTimeout(poll, pause);
}

/** @param {number} ply */
function showMove(ply) {
  step = ply < data.moves.length ? Math.max(ply, 0) : null;
  history.replaceState(null, "", step === null ? location.pathname : `#${step}`);
  render();
}

function listenToGame() {
  main.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.step) showMove(Number(target.dataset.step));
  });
  main.addEventListener("input", ({ target }) => target instanceof HTMLInputElement && showMove(target.valueAsNumber));
  document.addEventListener("keydown", (event) => {
    if (!data?.moves || event.altKey || event.ctrlKey || event.metaKey) return;
    const ply = Math.min(step ?? Infinity, data.moves.length);
    const wanted = { ArrowLeft: ply - 1, ArrowRight: ply + 1, Home: 0, End: Infinity }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    showMove(wanted);
  });
  setInterval(() => data?.state === "running" && !offline.textContent && render(), CLOCK_MS);
}

function offerThemes() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("theme") ?? "";
  document.querySelector("#theme")?.addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem("theme", (dataset.theme = isDark ? "light" : "dark"));
  });
}

document.querySelector(`nav a[href="${tab}"]`)?.setAttribute("aria-current", "page");
if (view) document.title = `${subject || view} · noughts`;
if (view === "game") listenToGame();
poll();
offerThemes();
