"""Two builds take turns at some figures of each table in docs/performance.md."""

import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from programs import Build, Failure, Rows, failed, table

HOST = "--backend cuda --peer none"
CUDA = "--backend cuda --mode resident --peer none"
OPENCL = "--backend opencl:gpu --mode resident --peer none"
CPU = "--backend cpu --peer none"
# The peer starts the GPU, as in the manual.
AUTO = "--backend auto --peer cuda --repeat 21"
CG = "--precond none --repeat 3"
MAX_PAIRS = 8


@dataclass
class Job:
    section: str
    words: str  # for `blasmux bench`, or "handwritten" and its sections
    variables: dict[str, str] = field(default_factory=dict)
    # The old and the new build's seconds in each pair of runs, by figure.
    times: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    pair_seconds: float = 0
    error: list[str] = field(default_factory=list)

    def measure(self, build: Build) -> dict[str, float]:
        program, *sections = self.words.split()
        if program == "handwritten":
            times: dict[str, float] = {}
            for section, first in zip(sections, ("the chain", "64 ", "queueing"), strict=True):
                # A released build gives all three sections at once.
                if not any(name.startswith(first) for name in times):
                    times |= {row["name"]: row["ours"] for row in build.handwritten(section)}
            return times
        return {
            f"{row['routine']} {row['m']} x {row['n']}, {row['backend']}": row["seconds"]
            for row in build.bench(self.words, **self.variables)
            if row["contestant"] == "blasmux"
        }

    def run_pair(self, old: Build, new: Build, is_old_first: bool) -> None:
        start = time.monotonic()
        try:
            if is_old_first:
                before, after = self.measure(old), self.measure(new)
            else:
                after, before = self.measure(new), self.measure(old)
            if before.keys() != after.keys():
                raise Failure(f"the builds give other figures: {list(before)} and {list(after)}")
            for name, seconds in before.items():
                self.times.setdefault(name, []).append((seconds, after[name]))
        except (Failure, ValueError) as error:
            self.error = failed(error)
        self.pair_seconds = time.monotonic() - start
        print(f"{self.pair_seconds:5.1f} s  {self.words}", *self.error, file=sys.stderr, flush=True)

    def rows(self) -> Iterator[list[str]]:
        for name, pairs in self.times.items():
            ratios = [new / old for old, new in pairs]
            medians = [f"{statistics.median(side) * 1e6:.5g}" for side in zip(*pairs, strict=True)]
            each_pair = " ".join(f"{ratio:.2f}" for ratio in ratios)
            yield [self.section, name, *medians, f"{statistics.median(ratios):.3f}", each_pair]
        if self.error or not self.times:
            yield [self.section, self.words, *(self.error or ["no time was left"])]


def all_jobs() -> list[Job]:
    """The slowest come last, so that they are the ones to lose a second pair."""
    return [
        Job("overhead", "overhead"),
        Job("chains", "handwritten chain reflectors queueing"),
        Job("auto", f"dgemm --size 8,64,256,1024 {AUTO}"),
        Job("auto", f"dgemv --size 8,256,2048 {AUTO}"),
        Job("auto", f"ddot --size 8,8192 {AUTO}"),
        Job("batches", f"dgemm_batch --size 32 --batch 1000 {CUDA}"),
        Job("batches", f"dgemv_batch --size 32 --batch 1000 {CUDA}"),
        Job("recast", f"dtrmm --size 1024,2048 --repeat 9 {CUDA}"),
        Job("recast", f"ssymm --size 1024,2048 --repeat 9 {CUDA}"),
        Job("resident", f"dgemm --size 4096 --repeat 5 {CUDA}"),
        Job("resident", f"dnrm2 --size {2**26} --repeat 5 {CUDA}"),
        Job("resident", f"dtrsm --size 4096 --repeat 5 {OPENCL}"),
        # These must outlast the spinning of OpenBLAS's new threads.
        Job("scipy", f"spmv --size 30000,1000000 --repeat 100 {CPU}"),
        Job("scipy", f"cg --size 30000 --precond none --repeat 20 {CPU}"),
        Job("sparse", f"cg --size 30000,8000000 {CG} {CUDA}"),
        Job("sparse", f"spmv --matrix power-law --size 4000000 {OPENCL}"),
        Job("gemm", f"sgemm --size 512:4096 --repeat 5 {HOST}"),
        Job("gemm", f"dgemm --size 512:8192 --repeat 5 {HOST}"),
        Job("level3", f"dtrsm --size 8192 --repeat 3 {HOST}"),
        Job("large", f"dgemm --size 16384 --repeat 1 {HOST}", {"BLASMUX_DEVICE_MEMORY": "2G"}),
    ]


def compare_builds(old: Build, new: Build, sections: list[str], seconds: float) -> None:
    """Goes round the jobs while time is left. The build that runs first alternates."""
    deadline = time.monotonic() + seconds
    jobs = [job for job in all_jobs() if not sections or job.section in sections]
    for pair in range(MAX_PAIRS):
        for at, job in enumerate(jobs):
            if not job.error and time.monotonic() + job.pair_seconds < deadline:
                job.run_pair(old, new, (pair + at) % 2 == 0)
    rows: Rows = (row for job in jobs for row in job.rows())
    table("section|figure|old, us|new, us|new / old|in each pair of runs", rows)
