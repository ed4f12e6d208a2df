// A tournament's report, which has no server: its standings, each entry, each pair's games, and each game.

import { figure, find, html, placeholder, show, subtitle } from "./dom.js";
import { gameList } from "./games.js";
import { addresses, playerLink } from "./links.js";
import { keepPlace } from "./place.js";
import { Replay } from "./replay.js";
import { tables } from "./standings.js";
import { cell, heading, markWideTables, table, who, whoHeading } from "./table.js";
import { CAUSES, counted, describe, halves } from "./words.js";

/** @typedef {import("./games.js").Game} Game */
/**
 * @typedef {import("./standings.js").Standing & {troubles: Record<string, number>, set_aside: string | null,
 *   median_move_ms: number | null, slowest_move_ms: number | null}} Entry
 */

const PAGE_LENGTH = 24;
const NO_FILE = "No games were found. Keep the directory named games beside this file.";

/**
 * @type {Omit<import("./standings.js").Results, "standings">
 *   & {finished: boolean, played: number, games: number, setup: import("./board.js").Setup, standings: Entry[]}}
 */
const summary = JSON.parse(find("#summary").textContent ?? "");
const players = summary.standings.filter(({ set_aside }) => !set_aside);
const query = new URLSearchParams(location.search);

/** @param {string} kind */
const causeOf = (kind) => CAUSES[kind] ?? "failed";

addresses.ofPlayer = (name) => `?player=${name}`;
addresses.ofGame = ({ id, x, o }) => `?player=${x}&opponent=${o}&game=${id}`;

/** @param {Entry} entry */
const hasLost = ({ games, wins, draws }) => games > wins + draws;

/** @param {Entry} entry */
const linkTo = ({ name }) => playerLink(name);

function standingsView() {
  const { finished, played, games, setup, standings } = summary;
  const setAside = standings.filter(({ set_aside }) => set_aside);
  return [
    html("h1", {}, finished ? "Results" : "Results so far"),
    subtitle(
      `${describe(setup)} · ${counted(players.length, "entrant")} · ${finished ? "" : `${played.toLocaleString()} of `}${counted(games, "game")}`,
    ),
    tables({ ...summary, standings: players }),
    setAside.length > 0 &&
      html(
        "section",
        { id: "set-aside" },
        html("h2", {}, "Set aside"),
        setAside.map((entry) =>
          html("p", {}, html("strong", { class: "name" }, linkTo(entry)), ` ${causeOf(entry.set_aside ?? "")}.`),
        ),
      ),
  ];
}

/**
 * A failure costs nothing if the game was over, or if the opponent failed first.
 * @param {Entry} entry @param {string} kind @param {number} count
 */
function failuresInWords({ forfeits }, kind, count) {
  const lost = forfeits[kind] ?? 0;
  const what = `It ${causeOf(kind)} in ${counted(count, "game")}`;
  if (lost >= count) return `${what}.`;
  return `${what}, and forfeited ${lost} of them. In the others, the game was already over or the opponent had failed first.`;
}

/** @param {Entry} entry @param {Game[]} losses */
function entryView(entry, losses) {
  const title = html("h1", {}, entry.name);
  if (entry.set_aside)
    return [
      title,
      placeholder(`It ${causeOf(entry.set_aside)}, and so was set aside and played no game.`),
      html("p", {}, "The details may quote its code or output, so only the organiser has them."),
    ];
  const rows = players.flatMap((opponent, index) => {
    const score = entry.against[index];
    const games = html(
      "a",
      { href: `?player=${entry.name}&opponent=${opponent.name}` },
      `${counted(score?.games ?? 0, "game")} ›`,
    );
    return score
      ? [html("tr", {}, who(opponent.place, linkTo(opponent), halves(score.points)), cell(games, "link"))]
      : [];
  });
  return [
    title,
    html(
      "dl",
      { class: "figures" },
      figure(`place of ${players.length}`, entry.place),
      figure(`points of ${entry.games}`, halves(entry.points)),
      figure(`Elo, ± ${entry.elo_margin}`, entry.elo ?? ""),
      figure("won, drawn, lost", `${entry.wins}, ${entry.draws}, ${entry.losses}`),
      entry.median_move_ms !== null &&
        figure(`ms a move, ${Math.round(entry.slowest_move_ms ?? 0)} at most`, entry.median_move_ms.toFixed(1)),
    ),
    ...Object.entries(entry.troubles).map(([kind, count]) => html("p", {}, failuresInWords(entry, kind, count))),
    html("h2", {}, "Its points against each opponent"),
    html("div", { class: "narrow" }, table("Opponents", [whoHeading("Points"), heading("Replays")], rows)),
    html("h2", {}, "Its losses"),
    ...pageOf(losses, hasLost(entry) ? NO_FILE : "It lost no game."),
  ];
}

/**
 * An entry's file has its games against all who stand lower, and every game that it lost.
 * @param {Entry} entry @returns {Promise<Game[]>}
 */
function gamesInFileOf(entry) {
  /** @type {Game[]} */
  const games = [];
  Object.assign(window, { games });
  const script = html("script", { src: `games/${players.indexOf(entry)}.js` });
  document.head.append(script);
  return new Promise((resolve) =>
    ["load", "error"].forEach((event) => script.addEventListener(event, () => resolve(games))),
  );
}

/** The page of `games` that the address asks for. @param {Game[]} games @param {string} whenEmpty */
function pageOf(games, whenEmpty) {
  const start = games.findIndex(({ id }) => id === query.get("from")) + 1;
  const next = games.length > start + PAGE_LENGTH ? games[start + PAGE_LENGTH - 1].id : null;
  return gameList({ games: games.slice(start, start + PAGE_LENGTH), next }, whenEmpty);
}

/** @param {Entry} entry */
async function showEntry(entry) {
  const games = entry.set_aside ? [] : await gamesInFileOf(entry);
  const isLoss = (/** @type {Game} */ { x, result }) => result !== "DRAW" && result !== (x === entry.name ? "X" : "O");
  show(entryView(entry, games.filter(isLoss)));
}

/** @param {Entry} entry @param {Entry} opponent */
async function showGames(entry, opponent) {
  const higher = players.indexOf(entry) < players.indexOf(opponent) ? entry : opponent;
  const isOfPair = (/** @type {Game} */ { x, o }) => [entry, opponent].every(({ name }) => name === x || name === o);
  const games = (await gamesInFileOf(higher)).filter(isOfPair);
  const game = games.find(({ id }) => id === query.get("game"));
  if (game) {
    const replay = new Replay(() => show(replay.draw(0)), false);
    replay.take(game);
    return replay.render();
  }

  show(
    html("p", { class: "kind name" }, "‹ ", linkTo(entry)),
    html("h1", {}, `${entry.name} against ${opponent.name}`),
    pageOf(games, NO_FILE),
  );
}

async function showView() {
  const [entry, opponent] = ["player", "opponent"].map((key) =>
    summary.standings.find(({ name }) => name === query.get(key)),
  );
  if (entry && opponent) await showGames(entry, opponent);
  else if (entry) await showEntry(entry);
  else show(standingsView());
  markWideTables();
  keepPlace();
}

showView();
