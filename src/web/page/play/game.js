// The views of a player who has chosen: the wait for an opponent, and the game.

import { seat } from "../clock.js";
import { button, html } from "../dom.js";
import { describe } from "../words.js";
import { pad, playableBoard } from "./grid.js";
import { hasTimedOut, intentInWords, passing, state, verdict } from "./state.js";

/** @typedef {import("./state.js").Game} Game */

/** @param {Game} game */
export const isAgainstComputer = (game) =>
  !state.choice?.tournament && /^house-(random|easy|medium|hard|perfect)$/.test(game.opponent);

export const notice = () => html("p", { class: "notice", role: "alert" }, passing.notice);

/** @param {string} name */
const standingsLink = (name) =>
  html("a", { class: "button", href: `/tournament/${name}`, target: "_blank" }, "Standings");

/** @param {boolean} isAsking */
const withdrawal = (isAsking) =>
  button("withdraw", { class: isAsking && "danger" }, isAsking ? "Forfeit the games left?" : "Withdraw");

/** @param {Game} game @param {number} now */
export const seats = (game, now) =>
  ["X", "O"].map((letter) => {
    const isYou = letter === game.side;
    return seat(
      { letter, name: isYou ? game.ownName : game.opponent, isWinner: game.result?.winner === letter, isYou },
      passing.clocks,
      now,
    );
  });

/** @param {Game} game @param {boolean} isResigning */
function buttons(game, isResigning) {
  const tournament = state.choice?.tournament;
  if (!game.result) {
    const helps = isAgainstComputer(game) ? [button("hint", {}, "Hint"), button("undo", {}, "Take back")] : [];
    return [...helps, button("resign", { class: isResigning && "danger" }, isResigning ? "Really resign?" : "Resign")];
  }
  if (state.isWaiting) return [tournament && standingsLink(tournament), button("leave", {}, "Stop waiting")];

  const again = tournament ? "Next game" : state.intent !== "left" ? "Rematch" : "Wait for another";
  const room = new URLSearchParams(state.choice?.invitation).get("room");
  const review = html(
    "a",
    { class: "button", href: `/game/${game.id}?review${room ? `&room=${room}` : ""}`, target: "_blank" },
    "Review",
  );
  return [
    state.choice?.command !== "" && button("again", { class: "primary" }, again),
    game.moves.length > 0 && review,
    tournament && standingsLink(tournament),
    button("leave", {}, "Other games"),
  ];
}

/** @param {Game} game */
function heading(game) {
  if (game.result) return verdict(game, game.result);
  return [game.legal ? "Your move" : `${game.opponent} to move`, ""];
}

/** @param {Game} game */
function whatNext(game) {
  if (!game.result || state.choice?.command === "") return "";
  if (state.choice?.tournament)
    return state.isWaiting
      ? "Waiting for your next game…"
      : hasTimedOut(game)
        ? ""
        : "Your next game is asked for in a moment.";
  if (state.isWaiting)
    return state.intent === "left"
      ? `${intentInWords(game)} Waiting for an opponent…`
      : `Waiting for ${game.opponent}…`;
  return intentInWords(game);
}

/** @param {Game} game @param {boolean} isResigning @param {number} now */
export function gameView(game, isResigning, now) {
  const [headline, details] = heading(game);
  const { score } = state;
  return html(
    "section",
    { class: `stage playing ${game.legal ? `as-${game.side}` : ""}`, "data-key": "game" },
    html(
      "div",
      { class: "head" },
      html(
        "p",
        { class: "kind" },
        describe(game.setup),
        game.isRated && " · rated",
        score &&
          html(
            "span",
            { class: "badge", id: "score" },
            `Won ${score.wins} · Drawn ${score.draws} · Lost ${score.losses}`,
          ),
      ),
      html("h1", {}, headline, details && html("small", {}, ` ${details}`)),
      html("div", { class: "seats" }, seats(game, now)),
    ),
    playableBoard(game),
    html(
      "div",
      { class: "controls" },
      pad(game),
      html("p", { class: "next" }, whatNext(game)),
      html("div", { class: "buttons", "data-key": game.result ? "after" : "during" }, buttons(game, isResigning)),
      notice(),
      !game.result && html("small", { class: "keys" }, "Click a cell, or use the arrow keys and Enter."),
    ),
  );
}

/** @param {string} query @param {string | null} site the address that works from other machines */
function invitation(query, site) {
  const link = `${site ?? location.origin}/play?${query}`;
  const options = new URLSearchParams(query);
  // A room's game is taken over by whoever names none, unless it is rated.
  const typed = options.has("rated")
    ? [...options].map((option) => option.join("=")).join(" ")
    : `room=${options.get("room")}`;
  return [
    html(
      "p",
      { class: "quiet" },
      site
        ? "Send this link, or let your friend scan the code."
        : "Open this link in another tab. Only this machine can reach the server.",
    ),
    site && html("img", { class: "qr", src: `/qr.svg?${query}`, alt: "A QR code of the link" }),
    html("input", { id: "invitation", readonly: true, value: link, "aria-label": "The invitation link" }),
    html(
      "p",
      { class: "quiet" },
      `At a terminal, they ${options.has("rated") ? "log in" : "connect"} and type `,
      html("code", {}, `PLAY ${typed}`),
    ),
  ];
}

/** @param {import("./state.js").Choice} choice @param {string | null} site @param {boolean} isWithdrawing */
export function waitingView({ invitation: query, isInvited, tournament }, site, isWithdrawing) {
  const whom = tournament ? `your next game in ${tournament}` : query ? "your friend" : "whoever comes";
  const advice = tournament
    ? "Keep this page open. The game starts by itself."
    : query
      ? "Whoever sent the link is away from the page, or is playing somebody else. The game starts when they are back."
      : "The next to ask for the same game plays you, from a browser or a terminal.";
  return html(
    "section",
    { class: "card waiting", "data-key": "waiting" },
    html("h1", {}, `Waiting for ${whom}…`),
    html("p", {}, "You are ", html("strong", { class: "name" }, state.name)),
    query && !isInvited ? invitation(query, site) : html("p", { class: "quiet" }, advice),
    html(
      "div",
      { class: "buttons" },
      query &&
        !isInvited &&
        button("share", { class: "primary" }, "share" in navigator ? "Share the link" : "Copy the link"),
      tournament && standingsLink(tournament),
      button("leave", {}, "Stop waiting"),
      tournament && withdrawal(isWithdrawing),
    ),
    notice(),
  );
}
