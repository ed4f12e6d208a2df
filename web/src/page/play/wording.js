// What the play page says, in its own words. The server's are for a terminal.

import { CAUSES } from "../words.js";

/** @typedef {import("./seat.js").Game} Game */
/** @typedef {import("../board.js").Cell} Cell */

const MAX_NAME_LENGTH = 32;
/** The letters that do not come apart into a plain one and its accents. @type {Record<string, string | undefined>} */
const PLAIN_LETTERS = {
  ß: "ss",
  æ: "ae",
  Æ: "Ae",
  œ: "oe",
  Œ: "Oe",
  ø: "o",
  Ø: "O",
  ł: "l",
  Ł: "L",
  đ: "d",
  Đ: "D",
  ı: "i",
};

/** By a command and its error's code, or else by the code alone. @type {Record<string, string | undefined>} */
const REFUSALS = {
  "LOGIN denied": "That key does not match that name.",
  "LOGIN limit": "That key does not match that name.",
  "LOGIN bad-argument": "A key is 32 letters and digits. Check the name too.",
  "REGISTER denied": "This server's operator makes the accounts. Ask them for a key.",
  "REGISTER limit": "Too many accounts have been made from your network. Try again later.",
  "NAME name-taken": "That name is not free. Pick another, or log in if it is your account.",
  "REGISTER name-taken": "That name is not free. Pick another, or log in if it is your account.",
  "HOST name-taken": "A tournament of that name is under way. Pick another name.",
  "HOST bad-argument": "A name needs at least one letter from A to Z, or a digit.",
  "ENTER name-taken": "Somebody in that tournament has your name. Pick another.",
  "ENTER not-found": "No tournament of that name is open.",
  "ENTER bad-argument": "No tournament of that name is open.",
  "bad-argument":
    "There is no such game. Each side of the board must be 3 to 26 cells. A winning line must be at least 3 cells, and fit on the board.",
  mismatch: "Your friend is waiting for another kind of game. Ask them for a new link.",
  "in-game": "Finish your game first.",
  "no-game": "That game is over.",
  "not-your-turn": "It is not your move.",
};

export const NOT_CONNECTED = "There is no connection to the server just now.";

/** @param {string} command @param {import("./link.js").Answer} answer */
export function refusal(command, { words: [code, ...words] }) {
  const known = REFUSALS[`${command.split(" ")[0]} ${code}`] ?? REFUSALS[code];
  // Other codes have several causes. The first sentence names the cause, and the rest says what to type.
  const [cause] = words.join(" ").split(/\. |\.$/);
  return known ?? (/\b[A-Z]{3,}\b|=|--/.test(cause) ? "The server does not allow that just now." : `${cause}.`);
}

/** A typed name in the letters that a name may have, as `Jose_Ruiz` for `José Ruiz`. It may be empty. @param {string} typed */
export function plainName(typed) {
  const letters = [...typed.trim().normalize("NFKD")].map((letter) => PLAIN_LETTERS[letter] ?? letter).join("");
  const words = letters.replace(/[\u0300-\u036f'’]/g, "").split(/[^\w.-]+/);
  return words.filter(Boolean).join("_").slice(0, MAX_NAME_LENGTH);
}

/** @param {Cell} cell */
export const cellName = ([row, col]) => `row ${row}, column ${col}`;

/** A result as a headline, and whatever more there is to say. @param {string} opponent @param {import("./seat.js").Result} result */
export function verdict(opponent, { winner, reason, you, rating, isUnsaved }) {
  const forNobody = winner === "NONE" ? "Called off" : `${winner} wins`;
  const headline = { win: "You win!", loss: `${opponent} wins`, draw: "A draw" }[you] ?? forNobody;
  return [headline, details(opponent, { winner, reason, you, rating, isUnsaved })];
}

/** A result that is told without its board. @param {string} opponent @param {import("./seat.js").Result} result */
export function lastResult(opponent, result) {
  const outcome = { win: "won", loss: "lost", draw: "drew" }[result.you];
  const start = outcome ? `You ${outcome} your last game.` : "Your last game was called off.";
  return `${start} ${details(opponent, result)}`.trim();
}

/** @param {string} opponent @param {import("./seat.js").Result} result */
function details(opponent, { reason, you, rating, isUnsaved }) {
  const sentences = [
    CAUSES[reason] && `${you === "win" ? opponent : "You"} ${CAUSES[reason]}.`,
    reason === "shutdown" && "The server has stopped.",
    rating && `Your rating is ${rating}.`,
    isUnsaved && "It could not be saved, so it is not rated.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Why a cell cannot be taken. @param {Game} game @param {Cell[] | null} legal @param {Cell} cell */
export function whyNot(game, legal, cell) {
  if (game.result) return "This game is over.";
  if (!legal) return `It is ${game.opponent}'s move.`;
  if (game.moves.some((move) => String(move) === String(cell))) return "That cell is taken.";
  return "That small board is not in play. Take a cell with a dot.";
}

/** @param {string} opponent @param {string} intent */
export const intentInWords = (opponent, intent) =>
  ({ again: `${opponent} wants another game.`, left: `${opponent} has left.` })[intent] ?? "";

export const ULTIMATE_RULE =
  "Win three small boards in a row. Your cell picks your opponent's next board: a top-left cell sends them to " +
  "the top-left board. If that board is won or full, they may play in any open board.";
