// On every other view: a line that leads back to the player's game, while it runs or its result has not been seen.

import { find, html, update } from "../dom.js";
import { roomOf } from "./seat.js";
import { read } from "./storage.js";

const PAUSE_MS = 2000;

/** The stored seat is stale once no tab holds it, so the server is asked. @param {string} id @param {string | null} room */
async function hasEnded(id, room) {
  const response = await fetch(`/api/games/${id}${room ? `?room=${room}` : ""}`).catch(() => null);
  if (!response?.ok) return null;
  /** @type {{state: string}} */
  const { state } = await response.json();
  return state !== "running";
}

/** @returns {Promise<string[]>} what to say, and the words of the link */
async function words() {
  const { game, choice } = read().seat ?? {};
  if (!game || game.isSeen || game.result?.winner === "NONE") return [];
  const isOver = game.result !== null || (await hasEnded(game.id, roomOf(choice)));
  if (isOver === null) return [`You left a game against ${game.opponent}.`, "Back to it"];
  if (isOver) return [`Your game against ${game.opponent} is over.`, "See the result"];
  return [`Your game against ${game.opponent} is running.`, "Back to it"];
}

const line = html("p", { id: "reminder", class: "notice", role: "status", style: "text-align: center" });
find("main").before(line);

async function remind() {
  if (!document.hidden) {
    const [text, link] = await words();
    update(line, html("p", {}, text, link && [" ", html("a", { class: "button primary", href: "/play" }, link)]));
  }
  setTimeout(remind, PAUSE_MS);
}

remind();
