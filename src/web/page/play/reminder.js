// On every other view: a line that leads back to the player's game, to a result that they have not seen, or to their wait.

import { find, html, update } from "../dom.js";
import { roomOf, takeUp } from "./seat.js";
import { read } from "./storage.js";

const PAUSE_MS = 2000;

/** The site shows a room's game only once it is over, so one that it does not find may be running. @param {string} id @param {string | null} room */
async function hasEnded(id, room) {
  const response = await fetch(`/api/games/${id}${room ? `?room=${room}` : ""}`).catch(() => null);
  if (!response?.ok) return false;
  /** @type {{state: string}} */
  const { state } = await response.json();
  return state !== "running";
}

/** @returns {Promise<string[]>} what to say, and the words of the link */
async function words() {
  const { holder, seat } = read();
  const { game, choice, isWaiting } = takeUp(seat, Date.now());
  if (game && !game.isSeen && game.result?.winner !== "NONE") {
    // Only a tab that holds the seat keeps it up to date.
    const isOver = game.result !== null || (!holder && (await hasEnded(game.id, roomOf(choice))));
    if (isOver) return [`Your game against ${game.opponent} is over.`, "See the result"];
    return [`Your game against ${game.opponent} is running.`, "Back to it"];
  }
  if (!isWaiting || holder || !(choice?.tournament || choice?.invitation)) return [];
  const what = choice.tournament ? `Your next game in ${choice.tournament}` : "Your game with a friend";
  return [`${what} cannot start while you are away from Play.`, "Go back and wait"];
}

const line = html("p", { id: "reminder", class: "notice", role: "status", style: "text-align: center" });
find("#offline").before(line);

async function remind() {
  if (!document.hidden) {
    const [text, link] = await words();
    update(line, html("p", {}, text, link && [" ", html("a", { class: "button primary", href: "/play" }, link)]));
  }
  setTimeout(remind, PAUSE_MS);
}

remind();
