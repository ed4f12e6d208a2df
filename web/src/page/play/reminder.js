// On every other view: a line that leads back to the player's game, to a result that they have not seen, or to their wait.

import { get } from "../api.js";
import { find, html, update } from "../dom.js";
import { AWAITED_MS, FRESH_MS, roomOf, takeUp } from "./seat.js";
import { read } from "./storage.js";

const PAUSE_MS = 2000;

/**
 * A game's state, or null if the site does not find it. The site shows a room's game only once it is over.
 * @param {string} id @param {string | null} room
 */
async function stateOf(id, room) {
  /** @type {{state: string} | null} */
  const game = await get(`games/${id}${room ? `?room=${room}` : ""}`).catch(() => null);
  return game?.state ?? null;
}

/** @returns {Promise<string[]>} what to say, and the words of the link */
async function words() {
  const { holder, seat } = read();
  const { game, choice, isWaiting, savedAt } = takeUp(seat, Date.now());
  const age = Date.now() - savedAt;
  // Only a tab that holds the seat keeps it up to date. A tab that the system has killed is still named as the holder.
  const isUpToDate = holder !== null && age < FRESH_MS;
  if (game && !game.isSeen && game.result?.winner !== "NONE") {
    /** @type {string | null} */
    let state = game.result ? "finished" : "running";
    if (!game.result && !isUpToDate) state = await stateOf(game.id, roomOf(choice));
    if (state === "finished") return [`Your game against ${game.opponent} is over.`, "See the result"];
    // An old game that the site does not find has been deleted, or lost in a crash.
    if (state === null && age > AWAITED_MS) return [];
    return [`Your game against ${game.opponent} is running.`, "Back to it"];
  }
  if (!isWaiting || isUpToDate || !(choice?.tournament || choice?.invitation)) return [];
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
