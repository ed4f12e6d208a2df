// The views in which the page must ask before it goes on.

import { button, buttonRow, code, html } from "../dom.js";
import { isRated, runningGame } from "./seat.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("../dom.js").Child} Child */

/** @param {string} title @param {Child[]} text @param {Child[]} answers */
const question = (title, text, answers) =>
  html(
    "section",
    { class: "card waiting", "data-key": title },
    html("h1", {}, title),
    html("p", { class: "name" }, text),
    buttonRow(answers),
  );

/** Another tab holds the seat. @param {Tab} tab */
export function elsewhereView({ world, offer }) {
  const game = runningGame({ game: world.stored.seat?.game ?? null });
  const mayBeSecond = !offer || !(offer.choice.tournament || isRated(offer.choice));
  return question(
    "You are playing in another tab",
    [game ? `Your game against ${game.opponent} is running.` : "One tab of a browser plays at a time."],
    [
      button("playHere", { class: "primary" }, "Play here"),
      mayBeSecond && button("beSecond", {}, "Be a second player"),
    ],
  );
}

export const ownInvitationView = () =>
  question(
    "This is your own invitation",
    ["Send the link to your friend. Or play it in this tab, as a second player."],
    [button("playHere", { class: "primary" }, "Keep waiting here"), button("beSecond", {}, "Be a second player")],
  );

/** A link was opened while a game is running. @param {Tab} tab */
export function clashView({ seat, offer }) {
  const tournament = offer?.choice.tournament;
  const place = tournament ? `the tournament ${tournament}` : "the invitation";
  return question(
    "You have a game running",
    [`You are playing ${seat.game?.opponent}, and the clock is running. To join ${place}, you must resign that game.`],
    [
      button("decline", { class: "primary" }, "Back to my game"),
      button("resignAndAccept", { class: "danger" }, "Resign and join"),
    ],
  );
}

/** An account would get another name than was typed, or a stored key would be lost. @param {NonNullable<Tab["doubt"]>} doubt */
export function doubtView({ wish, lostAccount }) {
  const title = wish.type === "login" ? `Log in as ${wish.name}?` : `Make the account ${wish.name}?`;
  const text = lostAccount
    ? [
        `This browser will then forget the key for ${lostAccount.name}. Write the key down first: `,
        code(lostAccount.key),
      ]
    : ["A name cannot have accents or spaces. An account cannot be renamed later."];
  return question(title, text, [
    button("yes", { class: lostAccount ? "danger" : "primary" }, lostAccount ? "I have the key. Go on" : "Yes"),
    button("no", {}, "No"),
  ]);
}
