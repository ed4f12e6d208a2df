// The front page: how to join, and what is being played.

import { get } from "./api.js";
import { code, figure, html, placeholder, remark, small } from "./dom.js";
import { cards, isCalledOff } from "./games.js";
import { isOver, tournamentCard } from "./tournaments.js";

/** @typedef {import("./games.js").Game} Game */
/** @typedef {{url: string | null, other_urls: string[], host: string | null, port: number}} Join */
/**
 * @typedef {{connections: number, waiting: number, playing: number, public_games: number, games_finished: number,
 *   running: Game[], finished: Game[], tournaments: import("./tournaments.js").Summary[], is_run: boolean}} Overview
 */

/** How long a game keeps its place among the running ones once it has ended. */
const LINGER_MS = 6000;

/** @type {{game: Game, until?: number}[]} */
let places = [];

/** @param {string} id @returns {Promise<Game | null>} */
const fetchGame = (id) => get(`games/${id}`).catch(() => null);

/**
 * The running games, with those that have just ended still in their places, so that the last move is seen.
 * @param {Game[]} running
 */
export async function withEndings(running, lingerMs = LINGER_MS) {
  const now = performance.now();
  const most = Math.max(places.length, running.length);
  const kept = await Promise.all(
    places.map(async (place) => {
      if (place.until) return place.until > now ? [place] : [];
      const game = running.find(({ id }) => id === place.game.id) ?? (await fetchGame(place.game.id));
      if (!game || isCalledOff(game)) return [];
      return [{ game, until: game.state === "finished" ? now + lingerMs : undefined }];
    }),
  );
  places = kept.flat();
  const added = running.filter(({ id }) => !places.some(({ game }) => game.id === id));
  places = [...places, ...added.map((game) => ({ game }))].slice(0, Math.max(most, 24));
  return places.map(({ game }) => game);
}

/** @param {Join} join @param {boolean} canPlay */
function howToJoin({ url, other_urls, host, port }, canPlay) {
  const command = html("code", { id: "join", class: canPlay ? "" : "large" }, `nc ${host ?? "localhost"} ${port}`);
  const terminal = host ? "type this in a terminal" : "type this on the server's machine";
  const page = url && url.replace("http://", "") + (canPlay ? "/play" : "");
  const address = page && html("code", { id: "address", class: canPlay ? "large" : "" }, page);
  const text = canPlay
    ? [
        html("h1", {}, url ? "To play, open this or scan the code" : "Only this machine can reach this page"),
        address || remark("To let others in, start with ", code(`--web 0.0.0.0:${location.port || 80}`)),
        remark(`Or ${terminal}: `, command),
        html("a", { class: "button primary", href: "/play" }, "Play now"),
      ]
    : [html("h1", {}, `To play, ${terminal}`), command, address && remark("To watch, open ", address)];
  return html(
    "div",
    { class: "join" },
    url && html("img", { class: "qr", src: "/qr.svg", alt: `A QR code for ${url}`, "data-key": url }),
    html("div", {}, text, other_urls.length > 0 && remark(small(`On its other networks: ${other_urls.join(", ")}`))),
  );
}

/** @param {Overview} data @param {Join} join @param {boolean} canPlay */
export function front(data, join, canPlay) {
  const count = (/** @type {number} */ number, /** @type {string} */ noun, /** @type {string} */ state) =>
    figure(`${noun}${number === 1 ? "" : "s"} ${state}`, number.toLocaleString());
  const underWay = data.tournaments.filter((summary) => data.is_run || !isOver(summary));
  const runningShown = data.running.filter(({ state }) => state === "running").length;
  return [
    html(
      "section",
      { class: "hero" },
      howToJoin(join, canPlay),
      html(
        "dl",
        {},
        count(data.connections, "client", "connected"),
        count(data.waiting, "player", "waiting"),
        count(data.playing, "game", "running"),
        count(data.games_finished, "game", "since the start"),
      ),
    ),
    html("div", { class: "cards wide", id: "under-way" }, underWay.slice(0, 4).map(tournamentCard)),
    html(
      "h2",
      {},
      "Live",
      data.public_games > runningShown &&
        html("a", { href: "/live" }, `All ${data.public_games.toLocaleString()} running games ›`),
    ),
    data.running.length
      ? cards("running", data.running)
      : placeholder("No public game is under way. Start one, and it appears here."),
    data.finished.length > 0 && html("h2", {}, "Finished", html("a", { href: "/games" }, "All finished games ›")),
    cards("finished", data.finished),
  ];
}
