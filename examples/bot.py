"""A bot that connects to a daemon over a socket, and plays random moves.

To write a bot for `noughts check`, a match or a class, start from stdio_bot.py instead.

Usage: python3 bot.py [HOST [PORT [CHOICE]]]
CHOICE is a command that gets a game, such as "PLAY room=den" or "ENTER cup". The default is "BOT".
The bot plays ten games, or with ENTER a whole tournament.
"""

import random
import socket
import sys


def choose(board: list[str], turn: str) -> str:
    """Your bot goes here. Returns a move as "row,column"."""
    if " legal=" in turn:
        return random.choice(turn.split(" legal=")[1].split()[0].split(";"))
    free = [f"{r},{c}" for r, row in enumerate(board) for c, mark in enumerate(row) if mark == "-"]
    return random.choice(free)


host, port, choice = sys.argv[1:] + ["localhost", "3333", "BOT"][len(sys.argv) - 1 :]
server = socket.create_connection((host, int(port)))
server.sendall(f"MODE bot\n{choice}\n".encode())
board: list[str] = []
games = 0
in_tournament = choice.upper().startswith("ENTER")
for line in server.makefile("r"):
    if line.startswith("BOARD "):
        board = line.split()[1].split("/")
    elif line.startswith("TURN "):
        server.sendall(f"MOVE {choose(board, line)}\n".encode())
    elif line.startswith("RESULT "):
        print(line, end="")
        games += 1
        server.sendall(b"AGAIN\n" if in_tournament or games < 10 else b"QUIT\n")
    elif line.startswith("FINISHED "):
        print(line, end="")
        break
    elif line.startswith("ERR no-game"):
        pass  # The game ended while our move was on its way.
    elif line.startswith("ERR "):
        sys.exit(line.strip())
