// One game, large: followed live, stepped through or played back.

import { framed, square } from "./board.js";
import { gameHead, seat, steadied } from "./clock.js";
import { button, buttonRow, find, html, onAction, small } from "./dom.js";
import { boardOf, nameOf, standing } from "./games.js";
import { withQuery } from "./links.js";
import { keepAddress, replaceAddress } from "./place.js";
import { Review } from "./review.js";
import { counted } from "./words.js";

/** @typedef {import("./games.js").Game} Game */
/** @typedef {import("./clock.js").Clocks} Clocks */

/** The time between moves at each speed. */
const PACES_MS = [800, 400, 200, 100];
/** The history's state while a live game is followed. A reload keeps it, and a copied link does not. */
const FOLLOWING = "following";

export class Replay {
  /** @type {Game | null} */
  game = null;
  /** @type {Clocks | null} */
  clocks = null;
  /** The move that is shown, or null to follow the latest. @type {number | null} */
  step = null;
  speed = 0;
  /** Whether to go to the turning point when the review comes. Any step by the reader cancels that. */
  awaitsTurningPoint = false;
  /** The timer of the next move while it plays by itself. @type {number | null} */
  timer = null;

  /** @param {() => void} render @param {boolean} canReview */
  constructor(render, canReview) {
    this.render = render;
    this.review = canReview ? new Review(render) : null;
    keepAddress();
    this.followAddress(location.hash);
    addEventListener("hashchange", ({ newURL }) => {
      this.followAddress(new URL(newURL).hash);
      render();
    });
    addEventListener("input", ({ target }) => target instanceof HTMLInputElement && this.go(target.valueAsNumber));
    addEventListener("keydown", (event) => this.press(event));
    onAction({
      step: ({ to }) => this.go(Number(to)),
      autoplay: () => this.toggle(),
      review: () => {
        // The button goes when the review comes, and would take the focus with it.
        find(".frame").focus({ preventScroll: true });
        this.startReview(this.ply === this.last && this.timer === null);
        // On a phone the button is below the board, which the review is about.
        render();
        scrollTo(0, 0);
      },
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
    const isNewResult = game.state === "finished" && this.game?.state !== "finished";
    this.game = game;
    if (isNewResult && new URLSearchParams(location.search).has("review")) this.startReview(this.step === null);
    this.updateAddress();
  }

  /** @param {boolean} goesToTurningPoint */
  async startReview(goesToTurningPoint) {
    if (!this.game || !this.review) return;
    this.awaitsTurningPoint = goesToTurningPoint;
    await this.review.ask(this.game.id);
    const turningPoint = this.review.report?.turning_point;
    if (this.awaitsTurningPoint && turningPoint) this.go(turningPoint);
    else this.updateAddress();
  }

  /** @param {string} hash */
  followAddress(hash) {
    this.pause();
    this.step = /^#\d+$/.test(hash) && history.state !== FOLLOWING ? Number(hash.slice(1)) : null;
    this.updateAddress();
  }

  /** Makes the address a link to the move on show. */
  updateAddress() {
    if (!this.game) return;
    const query = new URLSearchParams(location.search);
    if (this.review?.report) query.set("review", "");
    const isFollowing = this.step === null && this.game.state === "running";
    replaceAddress(`${withQuery(query)}#${this.ply}`, isFollowing ? FOLLOWING : null);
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

  /** Stops at a move. @param {number} ply */
  go(ply) {
    this.pause();
    this.step = ply < this.last ? Math.max(ply, 0) : null;
    this.updateAddress();
    this.render();
  }

  pause() {
    this.awaitsTurningPoint = false;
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
    this.pause();
    this.step = ply;
    this.updateAddress();
    this.timer = setTimeout(() => this.playFrom(ply + 1), PACES_MS[this.speed]);
    this.render();
  }

  /** @param {number} now the moment at which to show the clocks */
  draw(now) {
    const { game, ply, last } = this;
    if (!game) return [];
    const [headline, cause] = standing(game);
    const given = game.given ?? 0;
    const opening = game.moves.slice(0, Math.min(given, ply)).map((cell) => square(cell, 1, "given"));
    const step = (/** @type {string} */ label, /** @type {string} */ sign, /** @type {number} */ to) =>
      button("step", { "aria-label": label, "aria-disabled": String(to === ply), "data-to": to }, sign);
    const frame = framed(game.setup, boardOf(game, ply, [...opening, ...(this.review?.marks(ply) ?? [])]));
    frame.tabIndex = -1;
    return [
      html(
        "section",
        { class: this.review?.isOpen ? "stage reviewed" : "stage" },
        gameHead(
          { setup: game.setup, isRated: game.rated },
          game.state === "running" && html("span", { class: "badge running" }, "live"),
          html("h1", { "aria-live": "polite" }, headline, cause && small(` ${cause}`)),
          ["X", "O"].map((letter) =>
            seat({ letter, name: nameOf(game, letter), isWinner: game.result === letter }, this.clocks, now),
          ),
        ),
        frame,
        html(
          "div",
          { class: "controls" },
          html(
            "p",
            { id: "ply" },
            `Move ${ply} of ${last}`,
            ply > 0 &&
              html(
                "span",
                {},
                ` · ${"OX"[ply % 2]} ${ply <= given ? "is given" : "takes"} row ${game.moves[ply - 1].join(", column ")}`,
              ),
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
          this.review?.draw(ply),
          given > 0 &&
            html(
              "p",
              { class: "quiet", id: "opening" },
              `Grey cells are the given opening (${counted(given, "move")}), which nobody chose.`,
            ),
          buttonRow(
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
