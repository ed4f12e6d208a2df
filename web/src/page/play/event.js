// The views of a tournament between games: a player's own, and the host's controls.

import { button, buttonRow, html, remark, small } from "../dom.js";
import { projector } from "../projector.js";
import { table, who, whoHeading } from "../table.js";
import { STATUSES, halves } from "../words.js";
import { form, riskyButton, textField } from "./fields.js";
import { notice } from "./game.js";
import { isOver, ownRow, placeInWords, prospects, takesEntries } from "./standing.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./standing.js").Table} Table */

/** @param {Tab} tab @param {Table} standings */
function shortTable(tab, standings) {
  const own = ownRow(standings, tab.seat);
  // A knockout's places do not follow from points.
  const label = { ladder: "Rating", knockout: "" }[standings.fields.kind ?? ""] ?? "Points";
  const row = (/** @type {import("./link.js").Line} */ line) => {
    const [place, name] = line.words;
    const score = line.fields.rating ?? halves(Number(line.fields.points));
    return html("tr", { class: line === own && "own" }, who(Number(place), name, label && score));
  };
  return table("Standings", [whoHeading(label)], standings.rows.map(row));
}

/** The way in for somebody who is not asking for a game. @param {Tab} tab @param {Table} standings */
function wayIn({ seat }, standings) {
  const { you, waiting } = standings.fields;
  const attributes = { class: "primary", "data-name": seat.event };
  if (you) return !seat.isWaiting && waiting !== "end" && button("enter", attributes, "I am ready");
  if (!takesEntries(standings) || (ownRow(standings, seat) && standings.fields.kind !== "ladder")) return null;
  const isNamed = !seat.name.startsWith("guest-");
  const join = button(
    "enter",
    { ...attributes, class: null, type: "submit" },
    standings.fields.host ? "Play too" : "Join",
  );
  return form("name", !isNamed && textField("Your name", { name: "name", maxlength: 32 }), join);
}

/** @param {Table} standings @param {string} doubted */
function entrantList({ rows }, doubted) {
  const row = (/** @type {import("./link.js").Line} */ { words: [, name], fields: { status = "" } }) => {
    const isAsking = doubted === `remove ${name}`;
    const attributes = { class: isAsking && "danger", "data-name": name, "aria-label": `Remove ${name}` };
    return html(
      "li",
      { "data-key": name },
      html("span", { class: "name" }, name),
      small(STATUSES[status] ?? ""),
      status && status !== "left" && button("remove", attributes, isAsking ? "Really remove?" : "Remove"),
    );
  };
  // By name, so that a row does not move between the two taps.
  const sorted = [...rows].sort((one, other) => one.words[1].localeCompare(other.words[1]));
  return html(
    "details",
    { id: "entrants", "data-key": "entrants" },
    html("summary", { class: "button" }, `Entrants (${rows.length})`),
    html("ul", { class: "card entrants" }, rows.length ? sorted.map(row) : html("li", {}, "Nobody has joined yet.")),
  );
}

/** What only the host can do. @param {Table} standings @param {string} doubted the action that a second tap carries out */
export function hostButtons(standings, doubted) {
  const { state, kind } = standings.fields;
  if (isOver(standings)) return [];
  const words = state === "open" ? "Call it off" : kind === "ladder" ? "End the ladder" : "End early";
  return [
    state === "open" && button("begin", { class: "primary", "aria-disabled": standings.rows.length < 2 }, "Begin"),
    entrantList(standings, doubted),
    riskyButton("end", words, "Really end it?", doubted === "end"),
  ];
}

/** @param {Tab} tab @param {Table} standings @param {import("../projector.js").Scene} scene @param {string} doubted */
function hostView(tab, standings, scene, doubted) {
  const own = standings.fields.you && [placeInWords(standings, tab.seat), prospects(standings, tab.seat)[0]];
  const controls = html(
    "div",
    { class: "host-controls", "data-key": "controls" },
    hostButtons(standings, doubted),
    wayIn(tab, standings),
    html("a", { class: "button", href: `/tournament/${tab.seat.event}`, target: "_blank" }, "Projector"),
    (isOver(standings) || !own) && button("leave", {}, "Other games"),
    own && remark(own.join(" ").trim()),
    notice(tab),
  );
  return projector(scene, true, controls);
}

/** @param {Tab} tab @param {Table} standings @param {string} doubted */
function ways({ seat }, standings, doubted) {
  const { you, state, kind, waiting } = standings.fields;
  if (!you || waiting === "end") return button("leave", {}, "Other games");
  if (state === "open" || kind === "ladder")
    return button("leave", {}, seat.isWaiting ? `Leave ${seat.event}` : "Other games");
  return riskyButton("withdraw", "Withdraw", "Forfeit the games left?", doubted === "withdraw");
}

/** @param {Tab} tab @param {import("../projector.js").Scene | null} scene @param {string} doubted */
export function eventView(tab, scene, doubted) {
  const { seat, standings } = tab;
  if (standings?.isHosted && scene && scene.table.id === standings.fields.id) {
    return hostView(tab, standings, scene, doubted);
  }
  const [headline, advice] = standings ? prospects(standings, seat) : [`Looking for ${seat.event}…`, ""];
  const link = html("a", { class: "button", href: `/tournament/${seat.event}`, target: "_blank" }, "Standings");
  return html(
    "section",
    { class: "card waiting event", "data-key": "event" },
    html("p", { class: "kind name" }, `${seat.event} · You are `, html("strong", {}, seat.name)),
    html("h1", {}, headline),
    standings && html("p", { id: "own-place", class: "strong" }, placeInWords(standings, seat)),
    remark(advice),
    notice(tab),
    standings?.isHosted && html("div", { class: "host-controls" }, hostButtons(standings, doubted)),
    standings && buttonRow(wayIn(tab, standings), link, ways(tab, standings, doubted)),
    standings && standings.rows.length > 0 && shortTable(tab, standings),
  );
}
