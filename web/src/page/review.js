// The review of a finished game: asking for it, its graph, and what it says of each move.

import { Refusal, explain, get, wait } from "./api.js";
import { square } from "./board.js";
import { button, group, html, svg } from "./dom.js";

/**
 * @typedef {{number: number, mark: string, move: string, best: string, score: number, best_score: number,
 *   score_proven: boolean, best_proven: boolean, slip: string | null, given: boolean}} Row
 */
/** @typedef {{turning_point: number | null, missed_wins: number[], moves: Row[]}} Report */

const POLL_MS = 700;
/** The statuses that asking again cannot change: no such game, and a game that is still running. */
const FINAL_STATUSES = [404, 409];

/** @param {number} score @param {boolean} isProven */
const inWords = (score, isProven) =>
  isProven ? ["loses", "draws", "wins"][2 * score] : `scores ${Math.round(100 * score)}%`;

/** What there is to say of a game in which no move stands out. @param {Row[]} moves */
function withoutSlips(moves) {
  const first = moves[0].given && moves.find(({ given }) => !given);
  if (!first || !first.best_proven || first.best_score === 0.5) return "No move cost much.";
  return `No move cost much. The given opening was already ${first.best_score ? "won" : "lost"} for ${first.mark}.`;
}

export class Review {
  /** @type {Report | null} */
  report = null;
  /** What is said in its place until it has come. */
  status = "";
  isAsking = false;

  /** @param {() => void} render */
  constructor(render) {
    this.render = render;
  }

  /** Whether the reader has asked for the review. */
  get isOpen() {
    return this.isAsking || this.report !== null;
  }

  /** Asks until the review comes, or is refused for good. @param {string} id */
  async ask(id) {
    if (this.isAsking) return;
    this.isAsking = true;
    while (this.isAsking) {
      try {
        /** @type {Report | {ahead: number}} */
        const answer = await get(`games/${id}/review${location.search}`);
        if ("moves" in answer) {
          this.report = answer;
          this.isAsking = false;
        } else {
          this.status = answer.ahead
            ? `Waiting for other reviews to finish (${answer.ahead} ahead)…`
            : "Thinking about each move…";
        }
      } catch (error) {
        this.status = explain(error);
        this.isAsking = !(error instanceof Refusal && FINAL_STATUSES.includes(error.status));
      }
      this.render();
      if (this.isAsking) await wait(POLL_MS);
    }
  }

  /** Marks on the board after `ply` moves: the better move, and the one that was made. @param {number} ply */
  marks(ply) {
    const row = this.report?.moves[ply - 1];
    if (!row || !this.isNotable(row)) return [];
    const cell = (/** @type {string} */ text) => /** @type {import("./board.js").Cell} */ (text.split(" ").map(Number));
    return [square(cell(row.move), 1, "slip"), square(cell(row.best), 1, "hint")];
  }

  /** @param {Row} row */
  isNotable = (row) => row.slip !== null || row.number === this.report?.turning_point;

  /** @param {Row} row */
  kind(row) {
    if (row.number === this.report?.turning_point) return "The turning point";
    return this.report?.missed_wins.includes(row.number) ? "A missed win" : `A ${row.slip}`;
  }

  /** @param {Row | undefined} row */
  comment(row) {
    if (!row) return [];
    if (row.given) return [`${row.mark}'s ${row.move} was part of the given opening.`];
    const own = `${row.mark}'s ${row.move} ${inWords(row.score, row.score_proven)}`;
    if (row.best_proven && row.best_score === 0 && !this.isNotable(row)) return [`${own}, as would any other move.`];
    if (!this.isNotable(row)) return [`${own}${row.best === row.move ? ", the best there is" : ""}.`];
    return [
      html("strong", {}, `${this.kind(row)}. `),
      `${own}. Better was `,
      html("strong", { class: "better" }, row.best),
      `, which ${inWords(row.best_score, row.best_proven)}.`,
    ];
  }

  /** X's score is the height of X's colour. @param {Row[]} moves @param {number} ply */
  graph(moves, ply) {
    const depth = (/** @type {Row} */ row) => (row.mark === "X" ? 1 - row.score : row.score);
    const points = moves.map((row) => `L${row.number} ${depth(row)}`).join("");
    const dot = (/** @type {Row} */ row) => svg("path", { class: "dot", d: `M${row.number} ${depth(row)}h0` });
    const target = (/** @type {Row} */ { number }) =>
      svg("rect", { class: "target", x: number - 0.5, width: 1, height: 1, "data-action": "step", "data-to": number });
    return svg(
      "svg",
      {
        class: "graph",
        viewBox: `0 0 ${moves.length} 1`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": "X's expected score, move by move",
      },
      svg("rect", { class: "for-o", width: moves.length, height: 1 }),
      svg("path", { class: "for-x", d: `M0 1V${depth(moves[0])}${points}V1Z` }),
      svg("path", { class: "level", d: `M0 .5H${moves.length}` }),
      svg("path", { class: "now", d: `M${ply} 0V1` }),
      group(moves.filter(this.isNotable).map(dot)),
      group(moves.map(target)),
    );
  }

  /** @param {number} ply */
  draw(ply) {
    const moves = this.report?.moves;
    if (!moves) return html("p", { class: "quiet", id: "review", role: "status" }, this.status);
    const chip = (/** @type {Row} */ row) =>
      button(
        "step",
        {
          "data-to": row.number,
          class: row.number === this.report?.turning_point && "danger",
          "aria-label": `${this.kind(row)}: move ${row.number}`,
        },
        `${row.number}. ${row.mark}${row.slip === "blunder" ? "??" : "?"}`,
      );
    return html(
      "section",
      { id: "review", "aria-label": "Review" },
      html("p", { class: "comment", "aria-live": "polite" }, this.comment(moves[ply - 1])),
      this.graph(moves, ply),
      html(
        "div",
        { class: "slips" },
        moves.some(this.isNotable) ? moves.filter(this.isNotable).map(chip) : withoutSlips(moves),
      ),
    );
  }
}
