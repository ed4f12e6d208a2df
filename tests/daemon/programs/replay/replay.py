"""Prints what a starter's position says after each move. tests/daemon/starters.rs has the format."""

import sys

from position import GAME, Move, Position

print(GAME)
position = Position()
for line in sys.stdin:
    row, col = map(int, line.split())
    if row < 0:
        position = Position()
    else:
        # A copy that shared anything with its original would be spoiled by the original's move.
        original, position = position, position.copy()
        original.play(original.legal_moves()[0])
        position.play(Move(row, col))
    moves = [f"{move.row},{move.col}" for move in position.copy().legal_moves()]
    print(position.to_move, position.winner or "-", int(position.is_over()), *moves)
