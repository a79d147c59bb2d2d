#!/usr/bin/env python3
"""Times whole jobs alone and under `blasmux run`, compares their answers, and prints Markdown.

Run it with a Python that has pip's NumPy, SciPy and scikit-learn. Three sides take turns: alone,
under `run`, and alone again as a control. Warm is the work alone, in a process that has done it
before. Cold is a whole process that does it once. A ratio is the median time alone over the side's.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from jobs import JOBS

WORKER = Path(__file__).with_name("worker.py")
# OpenBLAS's threads spin for a while after a call, which would slow the next side.
PAUSE_SECONDS = 0.15
# A process is warm after this many runs, or fewer once they have taken this long.
WARM_RUNS, WARM_SECONDS = 12, 4.5


class Failure(Exception):
    """One job is lost, and the others go on."""


class Trial:
    """One job's processes, and the answer that they must agree with."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        alone = [sys.executable, "-B", str(WORKER), name, str(options.scale)]
        self.sides = [
            alone,
            [str(options.command), "run", *["--keep"] * options.keep, "--", *alone],
            alone,
        ]
        self.turns, self.tolerance = options.turns, JOBS[name].tolerance
        self.warm_seconds = WARM_SECONDS * min(1, options.scale)
        self.expected: list[float] = []

    def check(self, answer: list[float]) -> None:
        self.expected = self.expected or answer
        bound = self.tolerance * max(map(abs, self.expected))
        for found, expected in zip(answer, self.expected, strict=True):
            if not abs(found - expected) <= bound:
                raise Failure(f"the answers differ: {found} against {expected}")

    @contextmanager
    def started(self, words: list[str]) -> Iterator[Callable[[], float]]:
        """Gives a function that has the process do the work once, and returns the seconds."""
        pipe = subprocess.PIPE
        process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

        def work() -> float:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            result = json.loads(process.stdout.readline() or '{"seconds": 0}')
            if "answer" not in result:
                raise Failure("it ended early")
            self.check(result["answer"])
            return float(result["seconds"])

        try:
            yield work
        finally:
            errors = process.communicate()[1]
            if process.returncode != 0:
                raise Failure(f"{words[0]} gave {process.returncode}: {errors[-400:]}")

    def in_turns(self, timers: list[Callable[[], float]]) -> list[float]:
        times: list[list[float]] = [[] for _ in timers]
        for turn in range(self.turns):
            for step in range(len(timers)):
                side = (turn + step) % len(timers)
                time.sleep(PAUSE_SECONDS)
                times[side].append(timers[side]())
        return [statistics.median(seconds) for seconds in times]

    def warm(self) -> list[float]:
        with ExitStack() as stack:
            timers = [stack.enter_context(self.started(words)) for words in self.sides]
            for work in timers:
                spent = 0.0
                for _ in range(WARM_RUNS):
                    spent += work() if spent < self.warm_seconds else 0
            return self.in_turns(timers)

    def cold(self) -> list[float]:
        def timer(words: list[str]) -> Callable[[], float]:
            def whole_process() -> float:
                start = time.perf_counter()
                with self.started(words) as work:
                    work()
                return time.perf_counter() - start

            return whole_process

        return self.in_turns([timer(words) for words in self.sides])


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_summary(ratios: dict[str, list[float]]) -> None:
    """A job's ratios are, for each way of timing, that under `run` and the control's."""
    means, worst = [], []
    for at, column in enumerate(zip(*ratios.values(), strict=True)):
        gap = ["", ""] if at % 2 == 0 else []
        means += [*gap, f"{statistics.geometric_mean(column):.2f}"]
        worst += [*gap, f"{min(column):.2f} ({list(ratios)[column.index(min(column))]})"]
    print_row("geometric mean", *means)
    print_row("worst", *worst)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--command", type=Path, default=Path("build/tools/blasmux"))
    parser.add_argument("--turns", type=int, default=3, help="for each side (default 3)")
    parser.add_argument("--only", choices=["warm", "cold"])
    parser.add_argument("--keep", action="store_true", help="gives `run` that option")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the jobs' sizes")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no job is called {unknown.pop()}; they are {', '.join(JOBS)}")
    if options.turns < 1 or not 0 < options.scale <= 10:
        parser.error("--turns must be 1 or more, and --scale above 0 and at most 10")
    if not options.command.is_file():
        parser.error(f"there is no {options.command}: build it, or name it with --command")
    options.command = options.command.absolute()
    return options


def main() -> None:
    options = parse_options()
    ways = [options.only] if options.only else ["warm", "cold"]
    columns = [c for way in ways for c in (f"{way} alone, s", "under `run`, s", "ratio", "control")]
    print_row("job", *columns)
    print_row(*["---"] * (len(columns) + 1))
    ratios: dict[str, list[float]] = {}
    names = list(dict.fromkeys(options.jobs or JOBS))
    for name in names:
        trial = Trial(name, options)
        try:
            medians = [getattr(trial, way)() for way in ways]
        except (Failure, BrokenPipeError) as error:
            print_row(name, f"FAILED: {' '.join(str(error).split())}".replace("|", "\\|"))
            continue
        cells, ratios[name] = [], []
        for alone, under, control in medians:
            ratios[name] += [alone / under, alone / control]
            cells += [f"{alone:.3g}", f"{under:.3g}", *(f"{r:.2f}" for r in ratios[name][-2:])]
        print_row(name, *cells)
    if ratios:
        print_summary(ratios)
    if len(ratios) < len(names):
        sys.exit(f"{len(names) - len(ratios)} failed: see the rows that say FAILED")


if __name__ == "__main__":
    main()
