// What several views say in the same words.

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {import("./board.js").Setup} setup */
export function describe({ rows, cols, k, rules, tiebreak }) {
  if (rules === "ultimate") return tiebreak ? "Ultimate, boards break ties" : "Ultimate";
  const aim = { exact: `exactly ${k} in a row`, misere: `${k} in a row loses` }[rules] ?? `${k} in a row`;
  return `${rows}×${cols}, ${aim}`;
}

/** What the loser did, by the reason of a result. @type {Record<string, string | undefined>} */
export const CAUSES = {
  resign: "resigned",
  timeout: "ran out of time",
  disconnect: "left",
  illegal: "made an illegal move",
  boards: "won fewer small boards",
};
