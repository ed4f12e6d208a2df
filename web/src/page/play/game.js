// The views of a player who has chosen: the wait for an opponent, and the game.

import { gameHead, seat } from "../clock.js";
import { button, buttonRow, code, html, remark, small } from "../dom.js";
import { riskyButton } from "./fields.js";
import { pad, playableBoard } from "./grid.js";
import { isAgainstComputer, optionWords, roomOf } from "./seat.js";
import { isDone, placeInWords, prospects } from "./standing.js";
import { ULTIMATE_RULE, intentInWords, verdict } from "./wording.js";

/** @typedef {import("./seat.js").Game} Game */
/** @typedef {import("./tab.js").Tab} Tab */

/** @param {Tab} tab */
export const notice = ({ notices, aside }) =>
  html("p", { class: "notice", role: "alert" }, [...notices, aside].join(" ").trim() || null);

/** @param {Tab} tab @param {Game} game @param {number} now */
export const seats = ({ clocks }, game, now) =>
  ["X", "O"].map((letter) => {
    const isYou = letter === game.side;
    return seat(
      { letter, name: isYou ? game.ownName : game.opponent, isWinner: game.result?.winner === letter, isYou },
      clocks,
      now,
    );
  });

/** @param {Tab} tab @param {Game} game @param {boolean} isResigning */
function buttons({ seat, intent, standings }, game, isResigning) {
  const tournament = seat.choice?.tournament;
  if (!game.result) {
    const helps = isAgainstComputer(seat) ? [button("hint", {}, "Hint"), button("undo", {}, "Take back")] : [];
    return [...helps, riskyButton("resign", "Resign", "Really resign?", isResigning)];
  }
  if (seat.isWaiting) return [button("leave", {}, "Stop waiting")];

  const again = tournament ? "Next game" : intent !== "left" ? "Rematch" : "Wait for another";
  const room = roomOf(seat.choice);
  const href = `/game/${game.id}?review${room ? `&room=${room}` : ""}`;
  return [
    Boolean(seat.choice?.command) && !(tournament && isDone(standings)) && button("again", { class: "primary" }, again),
    game.moves.length > 0 && html("a", { class: "button", "data-action": "review", href, target: "_blank" }, "Review"),
    tournament ? button("manage", { "data-name": tournament }, "Standings") : button("leave", {}, "Other games"),
  ];
}

/** @param {Tab} tab @param {Game} game */
function heading({ legal, isGameConfirmed }, game) {
  if (game.result) return verdict(game.opponent, game.result);
  if (!isGameConfirmed) return ["Finding your game…", ""];
  return [legal ? "Your move" : `${game.opponent} to move`, ""];
}

/** @param {Tab} tab @param {Game} game */
function whatNext({ seat, intent, nextGameAt, standings }, { result, opponent }) {
  if (!result || !seat.choice?.command) return "";
  if (seat.choice.tournament) {
    const place = standings ? placeInWords(standings, seat) : "";
    if (standings && isDone(standings)) return `${prospects(standings, seat)[0]}. ${place}`;
    if (nextGameAt < Infinity) return `${place} Play continues in a moment.`;
    const wait = standings?.fields.wait;
    return `${place} Tap Next game to play on.${wait ? ` You forfeit if you keep the others waiting for ${wait} seconds.` : ""}`;
  }
  if (!seat.isWaiting) return intentInWords(opponent, intent);
  return intent === "left" ? `${opponent} has left. Waiting for an opponent…` : `Waiting for ${opponent}…`;
}

/** @param {Tab} tab @param {Game} game @param {boolean} isResigning @param {import("../dom.js").Child} controls a host's */
export function gameView(tab, game, isResigning, controls) {
  const [headline, details] = heading(tab, game);
  const { score } = tab.seat;
  return html(
    "section",
    { class: `stage playing ${tab.legal ? `as-${game.side}` : ""}`, "data-key": "game" },
    gameHead(
      game,
      score &&
        html(
          "span",
          { class: "badge", id: "score" },
          `Won ${score.wins} · Drawn ${score.draws} · Lost ${score.losses}`,
        ),
      html("h1", {}, headline, details && small(` ${details}`)),
      seats(tab, game, tab.world.now),
    ),
    playableBoard(tab, game),
    html(
      "div",
      { class: "controls" },
      pad(tab, game),
      html("p", { class: "next" }, whatNext(tab, game)),
      html("div", { class: "buttons", "data-key": game.result ? "after" : "during" }, buttons(tab, game, isResigning)),
      // On a small phone this place is off the screen, and a refused tap must not seem to do nothing.
      html("div", { class: tab.aside && !tab.hint && "floating" }, notice(tab)),
      !game.result && game.setup.rules === "ultimate" && remark(ULTIMATE_RULE),
      !game.result && html("small", { class: "keys" }, "Click a cell, or use the arrow keys and Enter."),
      controls,
    ),
  );
}

/** @param {string} query @param {string | null} site the address that works from other machines */
function invitation(query, site) {
  const link = `${site ?? location.origin}/play?${query}`;
  const options = new URLSearchParams(query);
  // A room's game is taken over by whoever names none, unless it is rated.
  const typed = options.has("rated") ? optionWords(options) : ` room=${options.get("room")}`;
  let advice = "Send this link, or let your friend scan the code.";
  if (!site) {
    // A second player in another tab is a guest, and cannot play rated.
    const where = options.has("rated") ? "another browser, with another account" : "another tab";
    advice = `Open this link in ${where}. Only this machine can reach the server.`;
  }
  return [
    remark(advice),
    site && html("img", { class: "qr", src: `/qr.svg?${query}`, alt: "A QR code of the link" }),
    html("input", { id: "invitation", readonly: true, value: link, "aria-label": "The invitation link" }),
    remark(`A friend who plays with nc ${options.has("rated") ? "logs in and " : ""}joins with `, code(`PLAY${typed}`)),
  ];
}

/** @param {Tab} tab @param {import("./seat.js").Choice} choice @param {string | null} site */
export function waitingView(tab, { invitation: query, isInvited }, site) {
  const isHost = query && !isInvited;
  const whom = query ? "your friend" : "whoever comes";
  const advice = query
    ? "Whoever sent the link is away from the page, or is playing somebody else. The game starts when they are back."
    : "You will play the next person who asks for the same game, from a browser or a terminal.";
  return html(
    "section",
    { class: "card waiting", "data-key": "waiting" },
    html("h1", {}, `Waiting for ${whom}…`),
    html("p", {}, "You are ", html("strong", { class: "name" }, tab.seat.name)),
    isHost ? invitation(query, site) : remark(advice),
    buttonRow(
      isHost && button("share", { class: "primary" }, "share" in navigator ? "Share the link" : "Copy the link"),
      button("leave", {}, "Stop waiting"),
    ),
    notice(tab),
  );
}
