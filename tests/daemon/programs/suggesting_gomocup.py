"""A Gomocup engine that suggests its moves. Its first argument says how it answers PLAY.

prompt: at once. late: only when it is next asked for something. contrary: with another cell.
silent: never. With "mixed" as well, it makes every other move without suggesting it.
"""

import sys

manner = sys.argv[1]
taken = set()
held_answer = None
moves = 0


def free_cell():
    return next(f"{x},{y}" for x in range(6) for y in range(6) if f"{x},{y}" not in taken)


for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if held_answer:
        print(held_answer, flush=True)
        held_answer = None
    if word in ("START", "RESTART"):
        taken.clear()
        print("OK", flush=True)
    elif word == "END":
        break
    elif word == "PLAY":
        taken.add(rest)
        if manner == "late":
            held_answer = rest
        elif manner != "silent":
            print(free_cell() if manner == "contrary" else rest, flush=True)
    elif word in ("BEGIN", "TURN"):
        taken.add(rest)
        moves += 1
        cell = free_cell()
        if "mixed" in sys.argv and moves % 2 == 0:
            taken.add(cell)
            print(cell, flush=True)
        else:
            print("SUGGEST", cell, flush=True)
