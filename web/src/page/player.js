// The view of one player: each rating with its history, and their games.

import { html, small, subtitle, svg } from "./dom.js";
import { gameList } from "./games.js";
import { addressOf } from "./tournaments.js";
import { counted, describe } from "./words.js";

/** @typedef {{games: number, rating: number}} Point */
/** @typedef {Point & {rd: number, provisional?: boolean, rank: number, of: number, history: Point[]}} Rating */
/**
 * @typedef {{name: string, is_account: boolean, ratings: (Rating & {pool: import("./ratings.js").Pool})[],
 *   ladders: (Rating & {tournament: import("./tournaments.js").Summary})[]}} Player
 */

const [WIDTH, HEIGHT, LEFT, EDGE, BOTTOM] = [360, 150, 38, 8, 24];
const FIRST_RATING = 1500;

/** The rating after each count of games. @param {Rating} now */
function graph(now) {
  const first = { games: 0, rating: now.rd ? FIRST_RATING : now.rating };
  const points = [first, ...now.history.filter(({ games }) => games < now.games), now];
  const ratings = points.map(({ rating }) => rating);
  const [low, high] = [
    Math.floor(Math.min(...ratings) / 100 - 0.01) * 100,
    Math.ceil(Math.max(...ratings) / 100 + 0.01) * 100,
  ];
  const x = (/** @type {number} */ games) => LEFT + ((WIDTH - LEFT - EDGE) * games) / (now.games || 1);
  const y = (/** @type {number} */ rating) => EDGE + ((HEIGHT - EDGE - BOTTOM) * (high - rating)) / (high - low);
  const label = `From ${first.rating} to ${now.rating} in ${counted(now.games, "game")}, and between ${Math.min(...ratings)} and ${Math.max(...ratings)}`;
  return svg(
    "svg",
    { class: "history", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    [low, (low + high) / 2, high].flatMap((rating) => [
      svg("line", { x1: LEFT, x2: WIDTH - EDGE, y1: y(rating), y2: y(rating) }),
      svg("text", { x: LEFT - 5, y: y(rating) + 4, "text-anchor": "end" }, rating),
    ]),
    svg("text", { x: LEFT, y: HEIGHT - 6 }, "0"),
    svg("text", { x: WIDTH - EDGE, y: HEIGHT - 6, "text-anchor": "end" }, counted(now.games, "game")),
    svg("polyline", { points: points.map(({ games, rating }) => `${x(games)},${y(rating)}`).join(" ") }),
  );
}

/** @param {Rating} rating @param {string} href @param {string} title */
const ratingCard = (rating, href, title) =>
  html(
    "section",
    { class: "card rating" },
    subtitle(html("a", { class: "name", href }, `${title} ›`)),
    html(
      "h3",
      {},
      rating.rating,
      small(`± ${2 * rating.rd} · place ${rating.rank} of ${rating.of}`),
      rating.provisional && html("span", { class: "badge" }, "provisional"),
    ),
    graph(rating),
  );

/** @param {{player: Player, list: import("./games.js").GameList}} data */
export function playerView({ player, list }) {
  const cards = [
    ...player.ladders.map((rating) =>
      ratingCard(rating, addressOf(rating.tournament), `The ladder ${rating.tournament.name}`),
    ),
    ...player.ratings.map((rating) => ratingCard(rating, `/ratings/${rating.pool.name}`, describe(rating.pool.setup))),
  ];
  const unrated = player.is_account
    ? "No rated game yet."
    : "This name is not an account. It has no rating, and several people may have used it.";
  return [
    html("h1", {}, player.name),
    cards.length ? html("div", { class: "cards wide" }, cards) : subtitle(unrated),
    html("h2", {}, "Games"),
    ...gameList(list, "No public games of this player are stored."),
  ];
}
