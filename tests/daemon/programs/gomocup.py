"""A Gomocup engine that takes the first free cell of the first free column."""

import sys

is_minimal = "minimal" in sys.argv
taken = set()


def say(line):
    print(line, end="\r" if is_minimal else "\r\n\r\n", flush=True)


def point(text):
    return tuple(int(part) for part in text.split(",")[:2])


def move():
    x, y = next((x, y) for x in range(width) for y in range(height) if (x, y) not in taken)
    say("MESSAGE depth 1")
    if is_minimal:
        say(f"SUGGEST {x},{y}")
    else:
        taken.add((x, y))
        say(f"{x},{y}")


for line in sys.stdin:
    word, *rest = line.split()
    if word == "START" and rest == ["5"]:
        say("ERROR too small")
    elif word == "START" or (word == "RECTSTART" and not is_minimal):
        width, height = point(f"{rest[0]},{rest[0]}")
        say("OK")
    elif word == "RESTART" and not is_minimal:
        taken.clear()
        say("OK")
    elif word in ("TURN", "PLAY"):
        taken.add(point(rest[0]))
    elif word[0].isdigit():
        taken.add(point(word))
    elif word == "END":
        break
    elif word not in ("INFO", "BEGIN", "BOARD", "DONE"):
        say("UNKNOWN")
    if word in ("BEGIN", "TURN", "DONE"):
        move()
