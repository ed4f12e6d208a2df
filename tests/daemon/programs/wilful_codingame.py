"""A CodinGame bot for 3x3 that ignores the list of legal moves, and spins when its input ends."""

import sys

taken = set()
while True:
    last = sys.stdin.readline().strip()
    if last:
        taken.add(last)
        for _ in range(int(input())):
            input()
        cell = next(f"{r} {c}" for r in range(3) for c in range(3) if f"{r} {c}" not in taken)
        taken.add(cell)
        print(cell, flush=True)
