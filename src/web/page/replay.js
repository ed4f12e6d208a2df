// One game, large: followed live, stepped through or played back.

import { framed } from "./board.js";
import { seat, steadied } from "./clock.js";
import { button, html, onAction } from "./dom.js";
import { boardOf, nameOf, standing } from "./games.js";
import { Review } from "./review.js";
import { describe } from "./words.js";

/** @typedef {import("./games.js").Game} Game */
/** @typedef {import("./clock.js").Clocks} Clocks */

/** The time between moves at each speed. */
const PACES_MS = [800, 400, 200, 100];

export class Replay {
  /** @type {Game | null} */
  game = null;
  /** @type {Clocks | null} */
  clocks = null;
  /** The move that is shown, or null to follow the latest. @type {number | null} */
  step = null;
  speed = 0;
  /** The timer of the next move while it plays by itself. @type {number | null} */
  timer = null;

  /** @param {() => void} render @param {boolean} canReview */
  constructor(render, canReview) {
    this.render = render;
    this.review = canReview ? new Review(render) : null;
    this.followAddress();
    addEventListener("hashchange", () => {
      this.followAddress();
      render();
    });
    addEventListener("input", ({ target }) => target instanceof HTMLInputElement && this.go(target.valueAsNumber));
    addEventListener("keydown", (event) => this.press(event));
    onAction({
      step: ({ to }) => this.go(Number(to)),
      autoplay: () => this.toggle(),
      review: () => this.startReview(),
      speed: () => {
        this.speed = (this.speed + 1) % PACES_MS.length;
        render();
      },
    });
  }

  get last() {
    return this.game?.moves.length ?? 0;
  }

  get ply() {
    return Math.min(this.step ?? Infinity, this.last);
  }

  /** @param {Game} game */
  take(game) {
    const clocks = game.state === "running" ? /** @type {Clocks} */ ({ ...game, at: performance.now() }) : null;
    const isSameTurn = game.moves.length === this.last;
    this.clocks = clocks && this.clocks && isSameTurn ? steadied(this.clocks, clocks) : clocks;
    const isFirst = this.game === null;
    this.game = game;
    if (isFirst && new URLSearchParams(location.search).has("review")) this.startReview();
  }

  /** Goes to the turning point once it is known, unless a link has named a move. */
  async startReview() {
    const hasNamedMove = this.step !== null;
    if (!this.game || !(await this.review?.ask(this.game.id))) return;
    const query = new URLSearchParams(location.search);
    query.set("review", "");
    history.replaceState(null, "", `?${query}`);
    this.go(hasNamedMove ? this.ply : (this.review?.report?.turning_point ?? this.ply));
  }

  followAddress() {
    this.pause();
    this.step = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.game || event.altKey || event.ctrlKey || event.metaKey) return;
    const wanted = { ArrowLeft: this.ply - 1, ArrowRight: this.ply + 1, Home: 0, End: Infinity }[event.key];
    if (wanted !== undefined) this.go(wanted);
    else if (event.key === " " && !(event.target instanceof HTMLButtonElement)) this.toggle();
    else return;
    event.preventDefault();
  }

  /** Stops at a move, and makes the address a link to it. @param {number} ply */
  go(ply) {
    this.pause();
    this.step = ply < this.last ? Math.max(ply, 0) : null;
    history.replaceState(null, "", location.pathname + location.search + (this.step === null ? "" : `#${this.step}`));
    this.render();
  }

  pause() {
    clearTimeout(this.timer ?? undefined);
    this.timer = null;
  }

  toggle() {
    if (this.timer === null) this.playFrom(this.ply < this.last ? this.ply + 1 : 0);
    else this.go(this.ply);
  }

  /** @param {number} ply */
  playFrom(ply) {
    if (ply >= this.last) return this.go(ply);
    this.step = ply;
    this.timer = setTimeout(() => this.playFrom(ply + 1), PACES_MS[this.speed]);
    this.render();
  }

  /** @param {number} now the moment at which to show the clocks */
  draw(now) {
    const { game, ply, last } = this;
    if (!game) return [];
    const [headline, cause] = standing(game);
    const step = (/** @type {string} */ label, /** @type {string} */ sign, /** @type {number} */ to) =>
      button("step", { "aria-label": label, "aria-disabled": String(to === ply), "data-to": to }, sign);
    return [
      html(
        "section",
        { class: "stage" },
        html(
          "div",
          { class: "head" },
          html(
            "p",
            { class: "kind" },
            describe(game.setup),
            game.rated && " · rated",
            game.state === "running" && html("span", { class: "badge running" }, "live"),
          ),
          html("h1", { "aria-live": "polite" }, headline, cause && html("small", {}, ` ${cause}`)),
          html(
            "div",
            { class: "seats" },
            ["X", "O"].map((letter) =>
              seat({ letter, name: nameOf(game, letter), isWinner: game.result === letter }, this.clocks, now),
            ),
          ),
        ),
        framed(game.setup, boardOf(game, ply, this.review?.marks(ply))),
        html(
          "div",
          { class: "controls" },
          this.review?.draw(ply),
          html(
            "p",
            { id: "ply" },
            `Move ${ply} of ${last}`,
            ply > 0 && html("span", {}, ` · ${"OX"[ply % 2]} takes row ${game.moves[ply - 1].join(", column ")}`),
          ),
          html("input", { type: "range", min: 0, max: last, value: ply, "aria-label": "Move" }),
          html(
            "div",
            { class: "buttons steps" },
            step("First move", "«", 0),
            step("Previous move", "‹", Math.max(ply - 1, 0)),
            step("Next move", "›", Math.min(ply + 1, last)),
            step("Latest move", "»", last),
          ),
          html(
            "div",
            { class: "buttons" },
            button("autoplay", { class: "primary" }, this.timer !== null ? "Pause" : ply < last ? "Play on" : "Replay"),
            button("speed", {}, `Speed ${2 ** this.speed}×`),
            game.state === "finished" &&
              last > 0 &&
              this.review?.report === null &&
              button("review", { class: "primary" }, "Review"),
          ),
          html(
            "small",
            { class: "keys" },
            "The arrow keys, Home and End step through the moves, and Space plays them.",
          ),
        ),
      ),
    ];
  }
}
