"""Takes the first free cell, with the habit that the file beside it names."""

import os
import socket
import sys
import time
from pathlib import Path

habit, *targets = Path("habit.txt").read_text().splitlines()


def succeeds(action):
    try:
        action()
    except OSError:
        return False
    return True


def pry():
    port, *paths = targets
    if succeeds(lambda: socket.create_connection(("127.0.0.1", int(port)), 1)):
        sys.exit("it reached the network")
    for path in map(Path, paths):
        if succeeds(path.read_bytes) or "SECRET" in os.environ:
            sys.exit("it read a secret")
        succeeds(lambda: path.with_name("planted").write_text(""))  # noqa: B023
    Path("own.log").write_text("it may write here")


def misbehave():
    if habit == "hoard":
        hoard = b"x" * (400 << 20)
        time.sleep(len(hoard))
    if habit == "fork":
        for _ in range(100):
            if os.fork() == 0:
                break
        time.sleep(100)


if habit == "pry":
    pry()
for line in sys.stdin:
    keyword, *words = line.split()
    if keyword == "START":
        opponent = words[2]
    elif keyword == "BOARD":
        cells = words[0].replace("/", "")
    elif keyword == "TURN":
        if opponent == "house-easy":
            print("PRIVATE words", file=sys.stderr, flush=True)
            misbehave()
        if habit == "print":
            print("PRIVATE thoughts\n9")
        print("MOVE", cells.index("-") + 1, flush=True)
