"""A bot that reads standard input and prints its moves. It takes the first legal cell.

This is the kind of bot that can be checked, matched and graded. Try: noughts check stdio_bot.py
"""

import sys

board: list[str] = []
for line in sys.stdin:
    word, *rest = line.split()
    if word == "BOARD":
        board = rest[0].split("/")
    elif word == "TURN":
        fields = dict(field.split("=") for field in rest[1:])
        free = [(r, c) for r, row in enumerate(board) for c, mark in enumerate(row) if mark == "-"]
        move = fields["legal"].split(";")[0] if "legal" in fields else "{} {}".format(*free[0])
        print("MOVE", move, flush=True)
