// A bot for noughts. To make it stronger, improve chooseMove.

"use strict";

const readline = require("node:readline");
const { GAME, Position } = require("./position.js");

/** Wins at once if possible. Otherwise plays the first legal move. */
// misere: /** Plays the first legal move that does not lose at once. */
function chooseMove(position) {
  const moves = position.legalMoves();
  for (const move of moves) {
    const after = position.copy();
    after.play(move);
    if (after.winner === position.toMove) {
      // misere: if (after.winner === null) {
      return move;
    }
  }
  return moves[0];
}

/** Returns the position that a START line describes. */
function startGame(words) {
  const fields = {};
  for (const word of words) {
    if (word.includes("=")) {
      const [key, value] = word.split("=");
      fields[key] = value;
    }
  }

  let game = `size=${fields.size} k=${fields.k} rules=${fields.rules}`;
  if (fields.tiebreak) {
    game += ` tiebreak=${fields.tiebreak}`;
  }
  if (game !== GAME) {
    console.error(`This bot plays ${GAME}, but the game is ${game}.`);
    process.exit(1);
  }

  // A game may begin with some moves already made, as in moves=1,1;0,2.
  const position = new Position();
  if (fields.moves) {
    for (const cell of fields.moves.split(";")) {
      const [row, col] = cell.split(",");
      position.play({ row: Number(row), col: Number(col) });
    }
  }
  return position;
}

/** Follows each game on standard input, and answers each TURN. */
async function main() {
  let position = new Position();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const words = line.trim().split(/\s+/);
    if (words[0] === "START") {
      position = startGame(words);
    } else if (words[0] === "MOVED") {
      // The bot's own moves come back as MOVED lines too.
      position.play({ row: Number(words[2]), col: Number(words[3]) });
    } else if (words[0] === "TURN") {
      const move = chooseMove(position.copy());
      console.log(`MOVE ${move.row} ${move.col}`);
    }
  }
}

main();
