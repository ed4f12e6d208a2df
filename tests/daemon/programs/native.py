"""Speaks the wire's lines, with the habit that its first argument names."""

import functools
import os
import random
import subprocess
import sys
import time

habit = sys.argv[1]
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def say(line):
    print(line, flush=habit != "unflushed")


@functools.cache
def worth(cells, cell):
    mark = "O" if cells.count("X") > cells.count("O") else "X"
    cells = cells[:cell] + mark + cells[cell + 1 :]
    if any(all(cells[at] == mark for at in line) for line in LINES):
        return 1
    return -max((worth(cells, at) for at in range(9) if cells[at] == "-"), default=0)


def move(cells):
    free = [at for at, mark in enumerate(cells) if mark == "-"]
    is_o = cells.count("X") > cells.count("O")
    if habit in ("random", "varied") or (habit == "varied-as-o" and is_o):
        random.shuffle(free)
    if habit in ("perfect", "varied", "varied-as-o", "shaky-start"):
        free.sort(key=lambda at: -worth(cells, at))
    say(f"MOVE {1 if habit == 'stubborn' or not free else free[0] + 1}")


if habit == "sleepy":
    time.sleep(1.5)
if habit == "first-start-hangs" and not os.path.exists(sys.argv[2]):
    os.mkdir(sys.argv[2])
    time.sleep(100)
if habit in ("detacher", "crashing-parent"):
    child = subprocess.Popen(["sleep", "100"], start_new_session=True)
    print("child", child.pid, file=sys.stderr, flush=True)
if habit == "parent":
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    print("pids", os.getpid(), child.pid, file=sys.stderr, flush=True)
if habit == "eager":
    say("MODE bot\nPLAY room=elsewhere\n# a comment")
games = 0
for line in sys.stdin:
    word, *rest = line.split()
    if habit == "brittle" and word == "WEATHER":
        sys.exit("what is that?")
    if word == "BOARD":
        cells = rest[0].replace("/", "")
        if habit == "hasty":
            move(cells)
    elif word == "TURN":
        if habit == "chatty":
            print("debugging", file=sys.stderr, flush=True)
            say("# depth 6")
        if habit in ("crash", "crashing-parent") or (habit == "tired" and games):
            sys.exit("something broke")
        if habit in ("hang", "parent"):
            time.sleep(100)
        if habit in ("slow", "detacher"):
            time.sleep(0.02)
        if habit == "late":
            print("thinking", file=sys.stderr, flush=True)
            time.sleep(1.3)
        if habit == "wordy-crash":
            sys.exit("debugging\n" * 1000 + "the real cause")
        if habit == "shaky-start" and not os.path.exists(sys.argv[2]):
            os.mkdir(sys.argv[2])
            say("RESIGN")
            continue
        if habit == "quitter":
            say("RESIGN")
            continue
        if habit == "garbage":
            say("thinking hard")
        while habit in ("flood", "stderr-flood"):
            print("# thinking" * 9, file=sys.stdout if habit == "flood" else sys.stderr)
        if habit != "hasty":
            move(cells)
    elif word == "RESULT" and habit == "once":
        break
    elif word == "RESULT":
        games += 1
        if habit == "eager":
            say("AGAIN")
