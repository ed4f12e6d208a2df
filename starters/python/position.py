"""The rules of the game: which moves are legal, and who has won."""

from __future__ import annotations

from typing import NamedTuple

# The game that this file implements, in the words of a START line.
GAME = "size=3x3 k=3 rules=standard"

ROWS = 3
COLS = 3
# How many marks in a row make a line.
K = 3

# One step along a row, a column and each diagonal.
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]

EMPTY = "-"


class Move(NamedTuple):
    """A cell, by its row and column. Both count from 0 at the top left."""

    row: int
    col: int


def opponent(mark: str) -> str:
    """Return the other player's mark."""
    return "O" if mark == "X" else "X"


class Position:
    """The state of one game. A new position is the empty board."""

    def __init__(self) -> None:
        # cells[row][col] is "X", "O" or EMPTY.
        self.cells = [[EMPTY] * COLS for _ in range(ROWS)]
        self.to_move = "X"
        self.moves_played = 0
        # The winner is None during the game, and after a draw.
        self.winner: str | None = None

    def copy(self) -> Position:
        """Return a separate position, on which a search can try a move."""
        other = Position()
        other.cells = [row.copy() for row in self.cells]
        other.to_move = self.to_move
        other.moves_played = self.moves_played
        other.winner = self.winner
        return other

    def is_over(self) -> bool:
        """Return whether the game is won or drawn."""
        return self.winner is not None or self.moves_played == ROWS * COLS

    def legal_moves(self) -> list[Move]:
        """Return the legal moves. There are none once the game is over."""
        if self.is_over():
            return []
        moves = []
        for row in range(ROWS):
            for col in range(COLS):
                if self.cells[row][col] == EMPTY:
                    moves.append(Move(row, col))
        return moves

    def play(self, move: Move) -> None:
        """Make a legal move for the player whose turn it is."""
        mover = self.to_move
        self.cells[move.row][move.col] = mover
        self.to_move = opponent(mover)
        self.moves_played += 1
        if self._is_in_line(move):
            self.winner = mover
            # misere: self.winner = opponent(mover)  # Whoever makes a line loses.

    def _is_in_line(self, move: Move) -> bool:
        """Return whether the mark on this cell is part of a line."""
        for down, right in DIRECTIONS:
            ahead = self._count_beyond(move, down, right)
            behind = self._count_beyond(move, -down, -right)
            if behind + 1 + ahead >= K:
                # exact: if behind + 1 + ahead == K:
                return True
        return False

    def _count_beyond(self, move: Move, down: int, right: int) -> int:
        """Count the equal marks that follow this cell in one direction."""
        mark = self.cells[move.row][move.col]
        row, col = move.row + down, move.col + right
        count = 0
        while 0 <= row < ROWS and 0 <= col < COLS and self.cells[row][col] == mark:
            count += 1
            row += down
            col += right
        return count
