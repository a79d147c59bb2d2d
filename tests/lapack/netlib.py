#!/usr/bin/env python3
"""Runs Netlib's xlintst, unmodified, on the paths of the routines that we take.

It exits 0 after failures, so this compares its report with the one over reference LAPACK. The
profile must show each routine on the device. The harness's own BLAS stays on the CPU, and our
blocks are narrow, since its matrices are small.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from harness import COMMAND, NETLIB, REFERENCES, Checks, read_lines, run

FOLDER = REFERENCES[1].parent
ROUTINES = {
    "GE": "getrf getrs gesv getri gecon",
    "PO": "potrf potrs posv potri pocon",
    "TR": "trtrs trtri",
    "QR": "geqrf orgqr ormqr",
    "LS": "gels",
}
# Netlib's own input has seven sizes, three numbers of right sides and five of LAPACK's block sizes.
BRIEF = ["4", "0 1 5 20", "4", "0 1 5 20", "1", "2", "1", "3", "0"]


def input_for(letter, paths, is_brief):
    lines = (FOLDER / f"{letter}test.in").read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if line.startswith(letter.upper() + "GE"))
    heading = [lines[0], *BRIEF, *lines[10:start]] if is_brief else lines[:start]
    return "\n".join([*heading, *(line for line in lines[start:] if line[1:3] in paths), ""])


def verdicts(report):
    return [line.strip() for line in report.splitlines() if re.search("passed|failed", line)]


def check_type(checks, letter, options, profile):
    program, text = FOLDER / f"xlintst{letter}", input_for(letter, options.paths, options.brief)
    libraries = f"{FOLDER}:{NETLIB}"
    alone = run(program, stdin=text, LD_LIBRARY_PATH=libraries)
    words = ["run", "--backend", options.backend, "--strict", f"--profile={profile}", program]
    private = {"BLASMUX_PRIVATE_LAPACK_BLOCK": 8, "BLASMUX_PRIVATE_ONLY_LAPACK": 1}
    ours = run(COMMAND, *words, stdin=text, LD_LIBRARY_PATH=libraries, timeout=3600, **private)
    found, wanted = verdicts(ours.stdout), verdicts(alone.stdout)
    passes = sum(map(int, re.findall(r"(\d+) tests run", ours.stdout)))
    is_clean = ours.returncode == 0 and passes > 0 and "failed" not in ours.stdout
    checks.check(
        f"{program.name}: {passes} passes", is_clean and found == wanted, ours.stdout + ours.stderr
    )

    calls = Counter()
    for row in read_lines(profile):
        name = row["routine"][1:].replace("ung", "org").replace("unm", "orm")
        calls[name, row["backend"] == options.backend.partition(":")[0]] += row["calls"]
    for name in " ".join(ROUTINES[path] for path in options.paths).split():
        there, elsewhere = calls[name, True], calls[name, False]
        # Many of its matrices are near overflow or underflow, and those stay on the CPU.
        checks.check(f"{letter}{name}: {there} calls there, {elsewhere} not", there > elsewhere / 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    parser.add_argument("--types", default="sdcz")
    parser.add_argument("--paths", nargs="+", choices=ROUTINES, default=list(ROUTINES))
    parser.add_argument("--brief", action="store_true", help="with fewer sizes")
    options, checks = parser.parse_args(), Checks()
    checks.need((FOLDER / "xlintstd").exists(), "Netlib's LAPACK tests are not installed")
    checks.need_backend(options.backend)
    with tempfile.TemporaryDirectory() as scratch:
        for letter in options.types:
            check_type(checks, letter, options, Path(scratch, "profile"))
    return checks.finish()


if __name__ == "__main__":
    sys.exit(main())
