// The rules of the game: which moves are legal, and who has won.
//
// A move is an object { row, col }. Both count from 0 at the top left.
// The nine small boards are numbered 0 to 8 in reading order, and so are the
// nine places within a small board.

"use strict";

/** The game that this file implements, in the words of a START line. */
const GAME = "size=9x9 k=3 rules=ultimate tiebreak=boards";

/** The rows, columns and diagonals of a 3x3 board. */
const LINES = [
  [0, 1, 2],
  [3, 4, 5],
  [6, 7, 8],
  [0, 3, 6],
  [1, 4, 7],
  [2, 5, 8],
  [0, 4, 8],
  [2, 4, 6],
];

const EMPTY = "-";

/** Returns the other player's mark. */
function opponent(mark) {
  return mark === "X" ? "O" : "X";
}

/** Returns whether a mark has three in a row on a 3x3 board. */
function hasLine(board, mark) {
  for (const [a, b, c] of LINES) {
    if (board[a] === mark && board[b] === mark && board[c] === mark) {
      return true;
    }
  }
  return false;
}

/** The state of one game. A new position is the empty board. */
class Position {
  /** smallBoards[board][place] is "X", "O" or EMPTY. */
  smallBoards = Array.from({ length: 9 }, () => Array(9).fill(EMPTY));
  /** largeBoard[board] is the winner of that small board, or EMPTY. */
  largeBoard = Array(9).fill(EMPTY);
  /** A small board is closed once it is won or full. */
  closed = Array(9).fill(false);
  /** The next move must be in this small board. Null allows any open board. */
  nextBoard = null;
  toMove = "X";
  /** The winner is null during the game, and after a draw. */
  winner = null;

  /** Returns a separate position, on which a search can try a move. */
  copy() {
    const other = new Position();
    other.smallBoards = this.smallBoards.map((board) => [...board]);
    other.largeBoard = [...this.largeBoard];
    other.closed = [...this.closed];
    other.nextBoard = this.nextBoard;
    other.toMove = this.toMove;
    other.winner = this.winner;
    return other;
  }

  /** Returns whether the game is won or drawn. */
  isOver() {
    return this.winner !== null || !this.closed.includes(false);
  }

  /** Returns the legal moves. There are none once the game is over. */
  legalMoves() {
    if (this.isOver()) {
      return [];
    }
    const moves = [];
    for (let board = 0; board < 9; board++) {
      if (!this.#isPlayable(board)) {
        continue;
      }
      for (let place = 0; place < 9; place++) {
        if (this.smallBoards[board][place] === EMPTY) {
          const row = Math.floor(board / 3) * 3 + Math.floor(place / 3);
          const col = (board % 3) * 3 + (place % 3);
          moves.push({ row, col });
        }
      }
    }
    return moves;
  }

  /** Makes a legal move for the player whose turn it is. */
  play(move) {
    const mover = this.toMove;
    const board = Math.floor(move.row / 3) * 3 + Math.floor(move.col / 3);
    const place = (move.row % 3) * 3 + (move.col % 3);
    this.smallBoards[board][place] = mover;
    this.toMove = opponent(mover);

    if (hasLine(this.smallBoards[board], mover)) {
      this.largeBoard[board] = mover;
      this.closed[board] = true;
      if (hasLine(this.largeBoard, mover)) {
        this.winner = mover;
      }
    } else if (!this.smallBoards[board].includes(EMPTY)) {
      this.closed[board] = true;
    }

    // The place of this move picks the small board for the next move.
    this.nextBoard = this.closed[place] ? null : place;
    // begin tiebreak

    // A game with no line goes to whoever has won more small boards.
    if (this.winner === null && this.isOver()) {
      const wonByX = this.largeBoard.filter((mark) => mark === "X").length;
      const wonByO = this.largeBoard.filter((mark) => mark === "O").length;
      if (wonByX !== wonByO) {
        this.winner = wonByX > wonByO ? "X" : "O";
      }
    }
    // end tiebreak
  }

  /** Returns whether the next move may be in this small board. */
  #isPlayable(board) {
    if (this.nextBoard === null) {
      return !this.closed[board];
    }
    return board === this.nextBoard;
  }
}

module.exports = { GAME, LINES, EMPTY, opponent, hasLine, Position };
