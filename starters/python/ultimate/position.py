"""The rules of the game: which moves are legal, and who has won.

The nine small boards are numbered 0 to 8 in reading order, and so are the
nine places within a small board.
"""

from __future__ import annotations

from typing import NamedTuple

# The game that this file implements, in the words of a START line.
GAME = "size=9x9 k=3 rules=ultimate tiebreak=boards"

# The rows, columns and diagonals of a 3x3 board.
LINES = [
    (0, 1, 2),
    (3, 4, 5),
    (6, 7, 8),
    (0, 3, 6),
    (1, 4, 7),
    (2, 5, 8),
    (0, 4, 8),
    (2, 4, 6),
]

EMPTY = "-"


class Move(NamedTuple):
    """A cell, by its row and column. Both count from 0 at the top left."""

    row: int
    col: int


def opponent(mark: str) -> str:
    """Return the other player's mark."""
    return "O" if mark == "X" else "X"


def has_line(board: list[str], mark: str) -> bool:
    """Return whether a mark has three in a row on a 3x3 board."""
    for a, b, c in LINES:
        if board[a] == mark and board[b] == mark and board[c] == mark:
            return True
    return False


class Position:
    """The state of one game. A new position is the empty board."""

    def __init__(self) -> None:
        # small_boards[board][place] is "X", "O" or EMPTY.
        self.small_boards = [[EMPTY] * 9 for _ in range(9)]
        # large_board[board] is the winner of that small board, or EMPTY.
        self.large_board = [EMPTY] * 9
        # A small board is closed once it is won or full.
        self.closed = [False] * 9
        # The next move must be in this small board. None allows any open board.
        self.next_board: int | None = None
        self.to_move = "X"
        # The winner is None during the game, and after a draw.
        self.winner: str | None = None

    def copy(self) -> Position:
        """Return a separate position, on which a search can try a move."""
        other = Position()
        other.small_boards = [board.copy() for board in self.small_boards]
        other.large_board = self.large_board.copy()
        other.closed = self.closed.copy()
        other.next_board = self.next_board
        other.to_move = self.to_move
        other.winner = self.winner
        return other

    def is_over(self) -> bool:
        """Return whether the game is won or drawn."""
        return self.winner is not None or all(self.closed)

    def legal_moves(self) -> list[Move]:
        """Return the legal moves. There are none once the game is over."""
        if self.is_over():
            return []
        moves = []
        for board in range(9):
            if not self._is_playable(board):
                continue
            for place in range(9):
                if self.small_boards[board][place] == EMPTY:
                    row = board // 3 * 3 + place // 3
                    col = board % 3 * 3 + place % 3
                    moves.append(Move(row, col))
        return moves

    def play(self, move: Move) -> None:
        """Make a legal move for the player whose turn it is."""
        mover = self.to_move
        board = move.row // 3 * 3 + move.col // 3
        place = move.row % 3 * 3 + move.col % 3
        self.small_boards[board][place] = mover
        self.to_move = opponent(mover)

        if has_line(self.small_boards[board], mover):
            self.large_board[board] = mover
            self.closed[board] = True
            if has_line(self.large_board, mover):
                self.winner = mover
        elif EMPTY not in self.small_boards[board]:
            self.closed[board] = True

        # The place of this move picks the small board for the next move.
        self.next_board = None if self.closed[place] else place
        # begin tiebreak

        # A game with no line goes to whoever has won more small boards.
        if self.winner is None and self.is_over():
            lead = self.large_board.count("X") - self.large_board.count("O")
            if lead != 0:
                self.winner = "X" if lead > 0 else "O"
        # end tiebreak

    def _is_playable(self, board: int) -> bool:
        """Return whether the next move may be in this small board."""
        if self.next_board is None:
            return not self.closed[board]
        return board == self.next_board
