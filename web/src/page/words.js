// What several views say in the same words.

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {import("./board.js").Setup} setup */
export function describe({ rows, cols, k, rules, tiebreak }) {
  if (rules === "ultimate") return tiebreak ? "Ultimate, boards break ties" : "Ultimate";
  const aim = { exact: `exactly ${k} in a row`, misere: `${k} in a row loses` }[rules] ?? `${k} in a row`;
  return `${rows}×${cols}, ${aim}`;
}

/** What the loser did, by the reason of a result or the kind of a program's trouble. @type {Record<string, string | undefined>} */
export const CAUSES = {
  resign: "resigned",
  timeout: "ran out of time",
  disconnect: "left",
  illegal: "made an illegal move",
  boards: "won fewer small boards",
  memory: "used too much memory",
  processes: "started too many processes",
  crashed: "crashed",
  exited: "exited too soon",
  missing: "could not be started",
  hung: "did not answer",
  late: "was too slow",
  unflushed: "did not flush its output",
  flooded: "printed too much",
  garbage: "printed something that is not a command",
  "out-of-turn": "moved out of turn",
  declined: "declined the game",
  resigned: "resigned",
  "ignores-legal-moves": "did not keep to an opening",
  empty: "had no program in it",
  machine: "could not be run by the organiser's machine",
  ambiguous: "had more than one program in it",
  unusable: "could not be read, or was too large",
  build: "did not build",
};

/** @param {number} points */
export const halves = (points) => (points % 1 ? `${Math.floor(points) || ""}½` : String(points));

/** What an entrant is doing, where that is worth saying. @type {Record<string, string | undefined>} */
export const STATUSES = { playing: "playing", idle: "not ready", away: "away", left: "has left" };

/** @param {number} place */
export function ordinal(place) {
  const suffix = Math.floor(place / 10) % 10 === 1 ? "th" : ["th", "st", "nd", "rd"][place % 10];
  return `${place}${suffix ?? "th"}`;
}

/** A few names as a phrase. @param {string[]} names */
export function listed(names, word = "and") {
  const shown = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} others`] : names;
  return [shown.slice(0, -1).join(", "), ...shown.slice(-1)].filter(Boolean).join(` ${word} `);
}

/** Why a tournament did not reach its end. @param {string | null | undefined} cause @param {boolean} hasResults */
export function endInWords(cause, hasResults) {
  const why = {
    ended: `This tournament was ${hasResults ? "ended early" : "called off"}.`,
    restart: "The server restarted, which ends a tournament that has guests.",
    expired: "This tournament was called off, because its host did not begin it.",
    run: "This run was stopped before all its games were played.",
  }[cause ?? ""];
  return `${why ?? "This tournament did not reach its end."}${hasResults ? " These are the standings as they were." : ""}`;
}
