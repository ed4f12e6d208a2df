"""Takes the first free cell. Its arguments say how it uses the processor.

`spin` keeps a child process busy for as long as it lives. `think` computes for 0.3 s a move, and
`fork` does so in four processes. Each says on standard error what it has been allowed.
"""

import os
import sys
import time


def compute(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def start_child(seconds):
    pid = os.fork()
    if pid == 0:
        compute(seconds)
        os._exit(0)
    return pid


habits = sys.argv[1:]
if "spin" in habits:
    child = start_child(100)
for line in sys.stdin:
    words = line.split()
    if words[0] == "BOARD":
        cells = words[1].replace("/", "")
    elif words[0] == "TURN":
        if "think" in habits:
            compute(0.3)
        if "fork" in habits:
            for pid in [start_child(0.1) for _ in range(4)]:
                os.waitpid(pid, 0)
            print("cores", len(os.sched_getaffinity(0)), file=sys.stderr, flush=True)
        print("MOVE", cells.index("-") + 1, flush=True)
if "spin" in habits:
    with open(f"/proc/{child}/stat") as stat:
        ticks = int(stat.read().split()[13])
    print("spun", ticks / os.sysconf("SC_CLK_TCK"), file=sys.stderr, flush=True)
