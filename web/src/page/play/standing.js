// How the tournament on show stands for this player, from the answer to `STANDINGS`.

import { counted, endInWords, halves, listed, ordinal } from "../words.js";
import { entryOf, isSamePlace } from "./seat.js";

/** @typedef {import("./link.js").Line} Line */
/** @typedef {import("./seat.js").Seat} Seat */
/** `isHosted` tells whether this player hosts it, or did until its end. @typedef {{fields: Line["fields"], rows: Line[], isHosted: boolean}} Table */

const PAUSE_MS = 1500;
/** A large field asks less often, since each entrant reads a line for each other. */
const PAUSE_PER_ROW_MS = 40;

/** @param {Table | null} table */
export const isOver = (table) => table?.fields.state === "finished" || table?.fields.state === "abandoned";

/** Whether this player has no game left in it. @param {Table | null} table */
export const isDone = (table) => isOver(table) || table?.fields.waiting === "end";

/** @param {Table} table */
export function takesEntries({ fields: { state, kind, round, rounds } }) {
  if (state !== "running") return state === "open";
  return kind === "ladder" || (kind === "swiss" && (!round || round !== rounds));
}

/** Fetches the table of the tournament on show. @param {import("./tab.js").Tab} tab @returns {import("./link.js").Exchange} */
export function* refresh(tab) {
  const { seat } = tab;
  const name = seat.event ?? "";
  tab.standingsDueAt = tab.world.now + PAUSE_MS;
  const { ok, words, fields, data } = yield `STANDINGS ${name}`;
  if (name !== seat.event || (!ok && words[0] !== "not-found")) return;

  if (ok) {
    const isHosted =
      fields.host === "yes" || (seat.hosted.includes(name) && isOver({ fields, rows: [], isHosted: false }));
    tab.standings = { fields, rows: data, isHosted };
    tab.standingsDueAt += PAUSE_PER_ROW_MS * data.length;
  } else {
    tab.showEvent(null);
    tab.tell(`The server no longer has ${name}. A restart may have ended it.`);
  }
  // A restart ends a tournament of guests with no FINISHED.
  if ((!ok || isOver(tab.standings)) && isSamePlace(entryOf(name), seat.choice)) {
    Object.assign(seat, { choice: { ...seat.choice, command: "" }, isWaiting: false });
  }
}

/** @param {Table} table @param {Seat} seat */
export const ownRow = ({ fields, rows }, seat) => rows.find(({ words }) => words[1] === (fields.you ?? seat.name));

/** Whether a tie-break sets this row apart from another with its points. @param {Table} table @param {Line} row */
const isSplit = ({ fields: { kind }, rows }, row) =>
  kind !== "ladder" &&
  kind !== "knockout" &&
  rows.some(({ words, fields }) => fields.points === row.fields.points && words[0] !== row.words[0]);

/** The games that were lost by being away. @param {Line} row */
function absences({ fields: { forfeits = "" } }) {
  const counts = [...forfeits.matchAll(/(?:timeout|disconnect):(\d+)/g)].map((match) => Number(match[1]));
  const total = counts.reduce((sum, count) => sum + count, 0);
  return total ? ` You forfeited ${counted(total, "game")} by being away or too slow.` : "";
}

/** Empty until there are places. @param {Table} table @param {Seat} seat */
export function placeInWords(table, seat) {
  const row = ownRow(table, seat);
  if (!row || !Number(table.fields.played)) return "";
  const { points, rating } = row.fields;
  const isShared = table.rows.some((other) => other !== row && other.words[0] === row.words[0]);
  const place = `${isShared ? "joint " : ""}${ordinal(Number(row.words[0]))} of ${table.rows.length}`;
  if (table.fields.kind === "knockout")
    return row.words[0] === "1" && !isOver(table) ? "You are still in." : `You are ${place}.${absences(row)}`;
  const unit = points === "1" || points === "0.5" ? "point" : "points";
  const score = rating ? `a rating of ${rating}` : `${halves(Number(points))} ${unit}`;
  return `You are ${place}, with ${score}.${isSplit(table, row) ? " A tie-break separates equal scores." : ""}${absences(row)}`;
}

/** @param {Table} table @param {string[]} opponents */
function awaitedGame({ fields, rows }, opponents) {
  if (opponents.length > 1) return [`Next: ${listed(opponents, "or")}`, "You play whichever of them is free first."];
  if (!opponents.length) return ["Waiting for an opponent…", ""];
  const status = rows.find(({ words }) => words[1] === opponents[0])?.fields.status;
  const why = {
    playing: `${opponents[0]} is still playing.`,
    ready: "",
  }[status ?? ""];
  const absence = `${opponents[0]} is not here yet. Once the other games are done, they have at most ${fields.wait} seconds to return, or they forfeit.`;
  return [`Next: ${opponents[0]}`, why ?? absence];
}

/** What holds up the round. @param {Table} table */
function holdUp({ fields: { wait }, rows }) {
  const named = (/** @type {string[]} */ statuses) =>
    rows.filter(({ fields }) => statuses.includes(fields.status ?? "")).map(({ words }) => words[1]);
  const [games, absent] = [Math.floor(named(["playing"]).length / 2), named(["idle", "away"])];
  if (games) return `${counted(games, "game")} still being played.`;
  return absent.length
    ? `Not ready: ${listed(absent)}. Anyone whose game is due forfeits unless they are ready within ${wait} seconds.`
    : "";
}

/** What an entrant waits for. @param {Table} table @returns {string[]} */
function awaited(table) {
  const { waiting, next, round, rounds, kind } = table.fields;
  const opponents = next?.split(",") ?? [];
  const others = holdUp(table);
  switch (waiting) {
    case "begin":
      return ["You are in. Waiting for the host to begin…", `${counted(table.rows.length, "entrant")} so far.`];
    case "bye":
      return [
        `You have a bye in round ${round} of ${rounds}`,
        "A bye counts as drawn games. You play in the next round.",
      ];
    case "round":
      if (opponents.length === 1) return [`Next: ${opponents[0]}`, `Waiting for round ${round} to end. ${others}`];
      if (opponents.length) return [`Next: the winner of ${listed(opponents)}`, others];
      return ["Waiting for the next round…", `${round ? `This is round ${round} of ${rounds}. ` : ""}${others}`];
    case "end":
      return [
        kind === "knockout" ? "You are out" : "You have played all your games",
        `Waiting for the others to finish. ${others}`,
      ];
    default:
      return awaitedGame(table, opponents);
  }
}

/** A headline, and what else the player should know. @param {Table} table @param {Seat} seat @returns {string[]} */
export function prospects(table, seat) {
  const { state, cause, played, you, waiting, wait, paused } = table.fields;
  if (state === "finished") {
    const first = table.rows.filter(({ words }) => words[0] === "1");
    if (!first.length) return ["It is over", ""];
    const verb = `${first.length > 1 ? "win" : "wins"}${isSplit(table, first[0]) ? " on a tie-break" : ""}`;
    return [`${listed(first.map(({ words }) => words[1]))} ${verb}`, ""];
  }
  if (state === "abandoned")
    return [Number(played) ? "Ended early" : "Called off", endInWords(cause, Number(played) > 0)];
  if (!you)
    return [
      ownRow(table, seat)?.fields.status === "left"
        ? "You have left this tournament"
        : "You are not in this tournament",
      "",
    ];
  if (paused) return ["The server has restarted", "Play goes on when the others are back."];
  if (waiting === "end") return awaited(table);
  if (!seat.isWaiting && ownRow(table, seat)?.fields.status !== "ready")
    return [
      "Are you ready?",
      "Your game cannot start until you are ready. You forfeit if you keep the others waiting.",
    ];

  const [headline, details] = awaited(table);
  const limit = wait ? ` If you are away then, you have ${wait} seconds to come back.` : "";
  return [headline, `${details} Keep this page open: it beeps when your game is ready.${limit}`.trim()];
}
