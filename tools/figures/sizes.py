"""LAPACK's routines at every size, in a program alone and under `run`, which take turns."""

import json
import math
import subprocess
import time
from collections import defaultdict

from programs import Build, Failure, Rows, each, table

TURNS = 3
# By then a device has started, if the calls would pay for it.
WARM_SECONDS = 6.0
# OpenBLAS's threads spin for less than this after a call.
PAUSE_SECONDS = 0.2

# The seconds and a number of the result, by routine and size.
Sweep = dict[tuple[str, int], tuple[float, float]]


def sweep(program: subprocess.Popen[str]) -> Sweep:
    assert program.stdin and program.stdout
    print(file=program.stdin, flush=True)
    rows = json.loads(program.stdout.readline())
    if any(info for *_, info in rows):
        raise Failure("a routine's info is not 0")
    time.sleep(PAUSE_SECONDS)
    return {(name, n): (seconds, result) for name, n, seconds, result, _ in rows}


def rows_for(build: Build) -> Rows:
    def start(*launcher: str) -> subprocess.Popen[str]:
        words = *launcher, str(build.command.parent / "figures/lapack-sizes")
        return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with start() as alone, start(str(build.command), "run") as ours:
        end = time.monotonic() + WARM_SECONDS
        while time.monotonic() < end:
            sweep(ours)
        turns = [(sweep(alone), sweep(ours)) for _ in range(TURNS)]
    cells = defaultdict(list)
    for key in turns[0][0]:
        if not all(math.isclose(a[key][1], b[key][1], rel_tol=1e-9) for a, b in turns):
            raise Failure(f"the results of {key} differ")
        theirs, seconds = (min(turn[side][key][0] for turn in turns) for side in (0, 1))
        added = f" ({(seconds - theirs) * 1e9:+.0f} ns)" if theirs < 1e-6 else ""
        cells[key[0]].append(f"{seconds / theirs:.2f}{added}")
    return [[name, *row] for name, row in cells.items()]


def sizes(build: Build) -> None:
    table(
        "|".join(["routine", *(str(2**power) for power in range(1, 11))]), each(rows_for, [build])
    )
