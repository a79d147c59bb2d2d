#!/usr/bin/env python3
"""Runs real programs, unmodified, over blasmux on one backend.

Each also runs without blasmux, and has to pass the same tests or give the same numbers. Its
profile has to show that its calls ran on that backend.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from harness import COMMAND, LAPACK_ROUTINE, Checks, run
from jobs import CLIENTS, QUICK_CLIENTS, Missing, Plan

PROFILE_ROW = re.compile(r"^(\w+) +([a-z]+)(?::\d+)? +(\d+) +[\d.]+ +\S+ +\d+$", re.M)
# These only turn a few scalars into others, which no device is asked to do.
SCALAR_ROUTINE = re.compile(".rotm?g")
# NumPy's slow tests, on an OpenCL device that is a busy CPU.
LONGEST_SECONDS = 3600
# The run without blasmux takes minutes for some clients, so it goes beside ours.
BESIDE = ThreadPoolExecutor(1)


def check_profile(checks, job, backend, stderr):
    rows = PROFILE_ROW.findall(stderr)
    calls = Counter()
    for routine, place, count in rows:
        if place == backend:
            calls[routine] += int(count)
    absent = [routine for routine in job.routines if routine not in calls]
    elsewhere = [
        f"{routine} on {place}"
        for routine, place, _ in rows
        if place not in (backend, "none") and not SCALAR_ROUTINE.fullmatch(routine)
        # Some of their inputs are left to the CPU.
        if not LAPACK_ROUTINE.fullmatch(routine)
    ]
    named = ", ".join(f"{calls[routine]} {routine}" for routine in job.routines)
    checks.check(
        f"{job.name}: {sum(calls.values())} calls of {len(calls)} routines on {backend} ({named})",
        not absent and not elsewhere,
        f"{stderr}\nnever ran there: {absent}\nran elsewhere: {elsewhere}",
    )
    if backend != "cpu":
        checks.check_spared(job.name, sum(map(int, re.findall(r"(\d+) bytes were kept", stderr))))


def check_job(checks, job, backend, scratch):
    def attempt(launcher, variables):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            words = *launcher, *job.command
            done = run(*words, stdin=job.stdin, cwd=folder, timeout=LONGEST_SECONDS, **variables)
            return done, job.read(done, Path(folder))

    name = backend.partition(":")[0]
    baseline = BESIDE.submit(attempt, [], job.baseline_variables)
    # A profile turns off the short cut that small calls take on cpu, so run both ways there.
    for is_profiled in [True, False] if name == "cpu" else [True]:
        if is_profiled and job.only_short_cut:
            continue
        options = ["--backend", backend, *(["--profile"] if is_profiled else [])]
        launcher = [COMMAND, "run", *options, "--"]
        done, ours = attempt(launcher, job.variables | {"BLASMUX_STRICT": 1})
        summary, problems = ours.compare(baseline.result()[1])
        if "made no call through blasmux" in done.stderr:
            problems.append("no call came through blasmux")
        checks.check(
            f"{job.name}{'' if is_profiled else ', not profiled'}: {summary}",
            not problems,
            "\n".join([done.stdout, *problems[-20:], done.stderr[:2000]]),
        )
        if is_profiled:
            check_profile(checks, job, name, done.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    parser.add_argument("--quick", action="store_true", help="a few seconds' worth, for CI")
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=" ".join(CLIENTS))
    options = parser.parse_intermixed_args()
    if unknown := set(options.clients) - set(CLIENTS):
        parser.error(f"no client {', '.join(sorted(unknown))}; choose from {', '.join(CLIENTS)}")
    checks = Checks()
    checks.need_backend(options.backend)
    with tempfile.TemporaryDirectory() as scratch:
        plan = Plan(options.backend.partition(":")[0] == "cpu", options.quick, Path(scratch))
        for client in options.clients or (QUICK_CLIENTS if options.quick else CLIENTS):
            started = time.monotonic()
            try:
                for job in CLIENTS[client](plan):
                    check_job(checks, job, options.backend, scratch)
            except Missing as packages:
                checks.check(f"{client} # SKIP install {packages}", True)
            print(f"# {client} took {time.monotonic() - started:.0f} s", flush=True)
    return checks.finish()


if __name__ == "__main__":
    sys.exit(main())
