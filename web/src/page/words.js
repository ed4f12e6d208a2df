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
  garbage: "printed something that is no command",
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
