"""A Gomocup engine with the habits of real ones.

It prints a banner, takes a CR for part of a line, ignores RESTART if told to, and drops the
two lines that follow each of its moves.
"""

import sys

taken = set()
to_drop = 0
print("Careless 1.0\nMESSAGE loaded", flush=True)
for raw in sys.stdin.buffer:
    line = raw.decode().removesuffix("\n")
    word, _, rest = line.partition(" ")
    if to_drop:
        to_drop -= 1
        if not to_drop:
            print("ERROR Unknown command: time_left", flush=True)
    elif line == "INFO timeout_turn 0" or "\r" in line:
        sys.exit("cannot bear " + repr(line))
    elif word == "START" or (word == "RESTART" and "deaf" not in sys.argv):
        taken.clear()
        print("OK", flush=True)
    elif word == "ABOUT":
        print('name="careless", version="1.0"', flush=True)
    elif word == "END":
        break
    elif word[0].isdigit():
        taken.add(word.rpartition(",")[0])
    elif word in ("BEGIN", "TURN", "DONE"):
        taken.add(rest)
        cell = next(f"{x},{y}" for x in range(6) for y in range(6) if f"{x},{y}" not in taken)
        taken.add(cell)
        print(f"MESSAGE depth 1\n{cell}", flush=True)
        to_drop = 2
