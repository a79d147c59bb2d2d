#!/usr/bin/env python3
"""Times whole jobs alone and under `blasmux run`, compares their answers, and prints Markdown.

Run it with a Python that has pip's NumPy, SciPy and scikit-learn. The sides take turns. Cold is a
whole process that does the work once. Warm is the work alone, in a process that has done it before.
A ratio is the median time alone over the side's. The control is the least and the greatest ratio of
a turn alone to the next one alone.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from jobs import JOBS
from process import Answers, Failure, Process

# OpenBLAS's threads spin for a while after a call, which would slow the next side.
PAUSE_SECONDS = 0.12
# The router has chosen after this many runs, or fewer once they have taken this long.
WARM_RUNS, WARM_SECONDS = 10, 5.0
# No device starts in a young process.
MIN_AGE_SECONDS = 6.0
# Brief work is noisy, so it gets more turns until they have taken this long.
MAX_TURNS, TURNS_SECONDS = 9, 4.0

# By side. The first is alone.
Times = list[list[float]]


class Trial:
    """One job's processes."""

    def __init__(self, name: str, options: argparse.Namespace, stack: ExitStack) -> None:
        self.name, self.options, self.stack = name, options, stack
        self.answers = Answers(JOBS[name].tolerance)
        self.run = [str(options.command), "run"]
        self.brevity = min(1, options.scale)

    def start(self, launcher: list[str], *more: str) -> Process:
        process = Process(launcher, [self.name, str(self.options.scale), *more], self.answers)
        self.stack.callback(process.end)
        return process

    def in_turns(self, timers: list[Callable[[], float]], seconds: float) -> Times:
        times: Times = [[] for _ in timers]
        deadline = time.monotonic() + seconds
        for turn in range(max(self.options.turns, MAX_TURNS)):
            if turn >= self.options.turns and time.monotonic() >= deadline:
                break
            for side, timer in zip(times, timers, strict=True):
                side.append(timer())
        return times

    def cold(self) -> tuple[Times, list[Process]]:
        """Each side's first process lives on for the warm turns, so the time of its exit is not in
        its turn yet."""
        first: dict[int, Process] = {}

        def timer(side: int, launcher: list[str]) -> Callable[[], float]:
            def whole_process() -> float:
                process = self.start(launcher)
                process.work()
                if first.setdefault(side, process) is not process:
                    return process.first_answer_seconds + process.end()
                time.sleep(PAUSE_SECONDS * self.brevity)
                return process.first_answer_seconds

            return whole_process

        return self.in_turns([timer(0, []), timer(1, [*self.run, "--"])], 0), [first[0], first[1]]

    def warm(self, sides: list[Process]) -> Times:
        if self.options.keep:
            sides = [*sides, self.start([*self.run, "--keep", "--"])]
        if self.options.install:
            sides = [*sides, self.start([], "install")]
        if not sides[0].times:
            sides[0].work()
        for side in sides[1:]:
            time.sleep(max(0, side.birth + MIN_AGE_SECONDS * self.brevity - time.perf_counter()))
            while len(side.times) < WARM_RUNS and sum(side.times) < WARM_SECONDS * self.brevity:
                side.work()

        def timer(side: Process) -> Callable[[], float]:
            def after_a_pause() -> float:
                time.sleep(PAUSE_SECONDS * self.brevity)
                return side.work()

            return after_a_pause

        return self.in_turns([timer(side) for side in sides], TURNS_SECONDS * self.brevity)

    def measure(self) -> dict[str, Times]:
        if self.options.only == "warm":
            return {"warm": self.warm([self.start([]), self.start([*self.run, "--"])])}
        cold, sides = self.cold()
        ways = {} if self.options.only else {"warm": self.warm(sides)}
        for seconds, side in zip(cold, sides, strict=True):
            seconds[0] += side.end()
        return ways | {"cold": cold}


def columns_of(ways: dict[str, Times]) -> tuple[list[str], dict[int, float]]:
    """A job's cells, and the ratios among them by their place."""
    cells: list[str] = []
    ratios: dict[int, float] = {}
    for alone, *others in ways.values():
        cells.append(f"{statistics.median(alone):.3g}")
        for side in others:
            ratios[len(cells) + 1] = statistics.median(alone) / statistics.median(side)
            cells += [f"{statistics.median(side):.3g}", f"{ratios[len(cells) + 1]:.2f}"]
        control = [before / after for before, after in pairwise(alone)]
        cells.append(f"{min(control):.2f} to {max(control):.2f}" if control else "none")
    return cells, ratios


def heading(options: argparse.Namespace) -> list[str]:
    cells = []
    for way in [options.only] if options.only else ["warm", "cold"]:
        cells += [f"{way} alone, s", "under `run`, s", "ratio"]
        if way == "warm":
            cells += ["with `--keep`, s", "ratio"] * options.keep
            cells += ["under `install()`, s", "ratio"] * options.install
        cells.append("control")
    return cells


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_summary(ratios: dict[str, dict[int, float]], width: int) -> None:
    means, worst = [""] * width, [""] * width
    for at in next(iter(ratios.values())):
        column = {name: row[at] for name, row in ratios.items()}
        means[at] = f"{statistics.geometric_mean(column.values()):.2f}"
        worst[at] = f"{min(column.values()):.2f} ({min(column, key=column.__getitem__)})"
    print_row("geometric mean", *means)
    print_row("worst", *worst)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--command", type=Path, default=Path("build/tools/blasmux"))
    parser.add_argument("--turns", type=int, default=3, help="the least for a side (default 3)")
    parser.add_argument("--only", choices=["warm", "cold"])
    parser.add_argument("--keep", action="store_true", help="adds a warm side with that option")
    parser.add_argument("--install", action="store_true", help="adds one under blasmux.install()")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the jobs' sizes")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no job is called {unknown.pop()}; they are {', '.join(JOBS)}")
    if options.turns < 1 or not 0 < options.scale <= 10:
        parser.error("--turns must be 1 or more, and --scale above 0 and at most 10")
    if not options.command.is_file():
        parser.error(f"there is no {options.command}: build it, or name it with --command")
    if options.install and not find_spec("blasmux"):
        parser.error("--install needs the blasmux package in this Python")
    options.command = options.command.absolute()
    return options


def main() -> None:
    options = parse_options()
    columns = heading(options)
    print_row("job", *columns)
    print_row(*["---"] * (len(columns) + 1))
    ratios: dict[str, dict[int, float]] = {}
    names = list(dict.fromkeys(options.jobs or JOBS))
    for name in names:
        try:
            with ExitStack() as stack:
                cells, found = columns_of(Trial(name, options, stack).measure())
            ratios[name] = found
        except (Failure, BrokenPipeError) as error:
            cells = [f"FAILED: {' '.join(str(error).split())}".replace("|", "\\|")]
        print_row(name, *cells)
    if ratios:
        print_summary(ratios, len(columns))
    if len(ratios) < len(names):
        sys.exit(f"{len(names) - len(ratios)} failed: see the rows that say FAILED")


if __name__ == "__main__":
    main()
