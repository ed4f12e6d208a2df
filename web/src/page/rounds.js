// Who has met whom: the rounds of a Swiss, and the bracket of a knockout.

import { footnote, html } from "./dom.js";
import { addresses } from "./links.js";
import { scroller } from "./table.js";
import { halves } from "./words.js";

/** @typedef {{name: string, seed: number, points: number}} Contestant */
/** @typedef {{entrants: (Contestant | null)[], bye: boolean, games: number, winner: string | null, by_seed: boolean}} Meeting */
/** @typedef {{name: string, pairings: Meeting[]}} Round */

/** @param {Meeting} meeting @param {Contestant | null} entrant @param {boolean} showsSeed */
function side({ bye, games, winner, by_seed }, entrant, showsSeed) {
  const seed = showsSeed && html("span", { class: "seed", title: "Seed" }, entrant?.seed);
  if (!entrant)
    return html("div", { class: "side quiet" }, seed, html("span", { class: "name" }, bye ? "bye" : "\u00a0"));
  const hasWon = winner === entrant.name;
  return html(
    "div",
    { class: `side ${winner ? (hasWon ? "through" : "out") : ""}` },
    seed,
    html("span", { class: "name", title: entrant.name }, entrant.name),
    (games > 0 || entrant.points > 0) && html("strong", {}, halves(entrant.points), hasWon && by_seed && "*"),
  );
}

/** A meeting that has games leads to them. @param {Meeting} meeting @param {boolean} showsSeed */
function meetingCard(meeting, showsSeed) {
  const [one, other] = meeting.entrants;
  const href = one && other && meeting.games > 0 ? addresses.ofGamesOf(one.name, other.name) : null;
  const sides = meeting.entrants.map((entrant) => side(meeting, entrant, showsSeed));
  return html(href ? "a" : "div", { class: "card meeting", href }, sides);
}

/** The latest round is first, and the earlier rounds are folded. @param {Round[]} rounds */
export function swissRounds(rounds) {
  const round = (/** @type {Round} */ { name, pairings }, /** @type {number} */ index) => {
    const cards = pairings.map((meeting) => meetingCard(meeting, false));
    const list = html("div", { class: "meetings" }, cards);
    return index === rounds.length - 1
      ? html("div", { "data-key": `latest ${name}` }, html("h2", {}, name), list)
      : html("details", { "data-key": name }, html("summary", {}, name), list);
  };
  return rounds.length > 0 && html("section", { id: "rounds" }, rounds.map(round).reverse());
}

/** Each round is a column, in which a tie stands between the two ties that lead to it. @param {Round[]} rounds */
export function bracket(rounds) {
  const column = (/** @type {Round} */ { name, pairings }) =>
    html(
      "div",
      { class: "round" },
      html("h3", {}, name),
      pairings.map((meeting) => html("div", { class: "tie" }, meetingCard(meeting, true))),
    );
  const last = rounds[rounds.length - 1].pairings;
  const winner = last.length === 1 && last[0].winner;
  const ties = rounds[0].pairings.length;
  const hasSeedWin = rounds.some(({ pairings }) => pairings.some(({ by_seed }) => by_seed));
  return html(
    "section",
    { id: "bracket" },
    html("h2", {}, winner ? `${winner} wins` : "Bracket"),
    scroller("Bracket", ties > 8 ? "bracket dense" : "bracket", `--ties: ${ties};`, rounds.map(column)),
    footnote(
      "A tied pairing is played again. If it is still tied, the better seed advances",
      hasSeedWin ? " and is marked *." : ".",
    ),
  );
}
