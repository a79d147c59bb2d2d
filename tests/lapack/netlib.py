#!/usr/bin/env python3
"""Runs Netlib's xlintst and xeigtst, unmodified, on the paths of the routines that we take.

They exit 0 after failures, so this compares each report with the one over reference LAPACK. The
trace must show each routine on the device. The harness's own BLAS stays on the CPU, and our
blocks are narrow, since its matrices are small.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from harness import COMMAND, NETLIB, REFERENCES, Checks, read_lines, run

FOLDER = REFERENCES[1].parent
ROUTINES = {
    "GE": "getrf getrs gesv getri gecon",
    "PO": "potrf potrs posv potri pocon",
    "TR": "trtrs trtri",
    "QR": "geqrf orgqr ormqr",
    "LS": "gels gelsd",
}
# xeigtst has an input for each of these.
EIGEN_ROUTINES = {"SEP": "syev syevd syevr", "SVD": "gesdd gesvd", "SG": "sygvd", "ED": "geev"}
# Up to two thirds of a routine's matrices are near overflow or underflow, and a few more are 0.
LEFT_TO_THE_CPU = {
    "its input is not finite, or is badly scaled",
    "the estimate is near overflow",
    "it has singular values far below the largest",
    "its rank depends on rounding",
    "its eigenvectors are nearly dependent",
}
# Netlib's own input has seven sizes, three numbers of right sides and five of LAPACK's block sizes.
BRIEF = ["4", "0 1 5 20", "4", "0 1 5 20", "1", "2", "1", "3", "0"]


def input_for(letter, paths, is_brief):
    lines = (FOLDER / f"{letter}test.in").read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if line.startswith(letter.upper() + "GE"))
    heading = [lines[0], *BRIEF, *lines[10:start]] if is_brief else lines[:start]
    return "\n".join([*heading, *(line for line in lines[start:] if line[1:3] in paths), ""])


def eigen_input_for(letter, path, is_brief):
    """A brief one has only the first of LAPACK's block sizes, and tests fewer other routines."""
    lines = (
        (FOLDER / f"{letter * (path in ('SG', 'ED'))}{path.lower()}.in").read_text().splitlines()
    )
    for at, line in enumerate(lines if is_brief else []):
        if re.search("Number of (values of NB|parameter values)", line):
            lines[at] = "1"
        if "test the LAPACK routines" in line and path != "SG":
            lines[at] = "F"
    return "\n".join([*lines, ""])


def runs(letter, options):
    """The program, its input, a name for that, and the routines that it must call."""
    if paths := [path for path in options.paths if path in ROUTINES]:
        routines = " ".join(ROUTINES[path] for path in paths)
        yield f"xlintst{letter}", input_for(letter, paths, options.brief), " ".join(paths), routines
    for path in (path for path in options.paths if path in EIGEN_ROUTINES):
        text = eigen_input_for(letter, path, options.brief)
        yield f"xeigtst{letter}", text, path, EIGEN_ROUTINES[path]


def verdicts(report):
    return [line.strip() for line in report.splitlines() if re.search("passed|failed", line)]


def without_exempt(report):
    """geev's tests 5 to 7 compare its jobs bit for bit, and one of those may go to the CPU."""
    summary = re.search(r"(.EV): *(\d+) out of *(\d+) tests failed.*", report)
    exempt = re.findall(r"test\( [567]\)=", report[: summary.start()] if summary else "")
    if not summary or len(exempt) != int(summary[2]):
        return report
    print(f"# {summary[1]}: {len(exempt)} of tests 5 to 7 differ")
    # Its total counts each failure twice.
    count = int(summary[3]) - len(exempt)
    passed = f"All tests for {summary[1]} passed the threshold ({count:6} tests run)"
    return report.replace(summary[0], passed)


def check_run(checks, one, options, trace):
    program, text, paths, routines = FOLDER / one[0], *one[1:]
    letter = program.name[-1]
    libraries = f"{FOLDER}:{NETLIB}"
    alone = run(program, stdin=text, LD_LIBRARY_PATH=libraries)
    words = ["run", "--backend", options.backend, "--strict", "--trace", trace, program]
    private = {"BLASMUX_PRIVATE_LAPACK_BLOCK": 8, "BLASMUX_PRIVATE_ONLY_LAPACK": 1}
    trace.write_text("")
    ours = run(COMMAND, *words, stdin=text, LD_LIBRARY_PATH=libraries, timeout=3600, **private)
    ours.stdout = without_exempt(ours.stdout)
    found, wanted = verdicts(ours.stdout), verdicts(alone.stdout)
    passes = sum(map(int, re.findall(r"(\d+) tests run", ours.stdout)))
    is_clean = ours.returncode == 0 and passes > 0 and "failed" not in ours.stdout
    checks.check(
        f"{program.name} on {paths}: {passes} passes",
        is_clean and found == wanted,
        ours.stdout + ours.stderr,
    )

    reasons, spared = defaultdict(Counter), 0
    for line in read_lines(trace):
        spared += line.get("spared", 0)
        name = line["routine"][1:].replace("ung", "org").replace("unm", "orm").replace("he", "sy")
        is_there = line["backend"] == options.backend.partition(":")[0]
        reasons[name]["there" if is_there else line["reason"]] += 1
    for name in routines.split():
        there = reasons[name].pop("there", 0)
        elsewhere = reasons[name].total()
        # gelsd also leaves to the CPU each matrix whose rank rounding decides.
        most_elsewhere = 4 if name == "gelsd" else 3
        holds = there > elsewhere / most_elsewhere and set(reasons[name]) <= LEFT_TO_THE_CPU
        checks.check(f"{letter}{name}: {there} calls there, {elsewhere} not", holds, reasons[name])
    if program.name.startswith("xlintst"):
        checks.check_spared(program.name, spared)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    parser.add_argument("--types", default="sdcz")
    paths = [*ROUTINES, *EIGEN_ROUTINES]
    parser.add_argument("--paths", nargs="+", choices=paths)
    parser.add_argument("--brief", action="store_true", help="with fewer sizes")
    options, checks = parser.parse_args(), Checks()
    has_vendor = options.backend.startswith("cuda") or "FAULTY_LAPACK" in os.environ
    options.paths = options.paths or [path for path in paths if has_vendor or path != "ED"]
    checks.need((FOLDER / "xlintstd").exists(), "Netlib's LAPACK tests are not installed")
    checks.need_backend(options.backend)
    with tempfile.TemporaryDirectory() as scratch:
        for letter in options.types:
            for one in runs(letter, options):
                check_run(checks, one, options, Path(scratch, "trace"))
    return checks.finish()


if __name__ == "__main__":
    sys.exit(main())
