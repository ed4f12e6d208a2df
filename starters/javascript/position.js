// The rules of the game: which moves are legal, and who has won.
//
// A move is an object { row, col }. Both count from 0 at the top left.

"use strict";

/** The game that this file implements, in the words of a START line. */
const GAME = "size=3x3 k=3 rules=standard";

const ROWS = 3;
const COLS = 3;
/** How many marks in a row make a line. */
const K = 3;

/** One step along a row, a column and each diagonal. */
const DIRECTIONS = [
  [0, 1],
  [1, 0],
  [1, 1],
  [1, -1],
];

const EMPTY = "-";

/** Returns the other player's mark. */
function opponent(mark) {
  return mark === "X" ? "O" : "X";
}

function isOnBoard(row, col) {
  return row >= 0 && row < ROWS && col >= 0 && col < COLS;
}

/** The state of one game. A new position is the empty board. */
class Position {
  /** cells[row][col] is "X", "O" or EMPTY. */
  cells = Array.from({ length: ROWS }, () => Array(COLS).fill(EMPTY));
  toMove = "X";
  movesPlayed = 0;
  /** The winner is null during the game, and after a draw. */
  winner = null;

  /** Returns a separate position, on which a search can try a move. */
  copy() {
    const other = new Position();
    other.cells = this.cells.map((row) => [...row]);
    other.toMove = this.toMove;
    other.movesPlayed = this.movesPlayed;
    other.winner = this.winner;
    return other;
  }

  /** Returns whether the game is won or drawn. */
  isOver() {
    return this.winner !== null || this.movesPlayed === ROWS * COLS;
  }

  /** Returns the legal moves. There are none once the game is over. */
  legalMoves() {
    if (this.isOver()) {
      return [];
    }
    const moves = [];
    for (let row = 0; row < ROWS; row++) {
      for (let col = 0; col < COLS; col++) {
        if (this.cells[row][col] === EMPTY) {
          moves.push({ row, col });
        }
      }
    }
    return moves;
  }

  /** Makes a legal move for the player whose turn it is. */
  play(move) {
    const mover = this.toMove;
    this.cells[move.row][move.col] = mover;
    this.toMove = opponent(mover);
    this.movesPlayed++;
    if (this.#isInLine(move)) {
      this.winner = mover;
      // misere: this.winner = opponent(mover); // Whoever makes a line loses.
    }
  }

  /** Returns whether the mark on this cell is part of a line. */
  #isInLine(move) {
    for (const [down, right] of DIRECTIONS) {
      const ahead = this.#countBeyond(move, down, right);
      const behind = this.#countBeyond(move, -down, -right);
      if (behind + 1 + ahead >= K) {
        // exact: if (behind + 1 + ahead === K) {
        return true;
      }
    }
    return false;
  }

  /** Counts the equal marks that follow this cell in one direction. */
  #countBeyond(move, down, right) {
    const mark = this.cells[move.row][move.col];
    let row = move.row + down;
    let col = move.col + right;
    let count = 0;
    while (isOnBoard(row, col) && this.cells[row][col] === mark) {
      count++;
      row += down;
      col += right;
    }
    return count;
  }
}

module.exports = { GAME, ROWS, COLS, K, DIRECTIONS, EMPTY, opponent, Position };
