#!/usr/bin/env python3
"""Runs Netlib's 24 BLAS and CBLAS test programs, unmodified, over the drop-in.

They exit 0 after failures, so this counts their passes against the reference library's. On a
device it also reads the trace, to see that every routine really ran there.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from harness import KEEPING, NETLIB, Checks

PASSES_OF_ALL = 582
PLACE = re.compile(rb'^\{"routine":"(\w+)","backend":"(\w+)"', re.M)
SPARED = re.compile(rb'"spared":(\d+)')


def programs(levels, types):
    for level in levels:
        for letter in types:
            has_input = level != "1"
            yield f"xblat{level}{letter}", has_input and f"{letter}blat{level}.in"
            yield f"x{letter}cblat{level}", has_input and f"{letter}in{level}"


def run(folder, program, input_name, variables, traced=False):
    """Gives what the program wrote, and its trace's (routine, backend) pairs and bytes spared."""
    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch, "trace")
        done = subprocess.run(
            [folder / program],
            input=(folder / input_name).read_text() if input_name else "",
            env=os.environ | variables | {"BLASMUX_TRACE": str(trace) if traced else ""},
            cwd=scratch,
            capture_output=True,
            text=True,
            check=False,
        )
        text = (
            done.stdout + done.stderr + "".join(p.read_text() for p in Path(scratch).glob("*.out"))
        )
        if done.returncode != 0:
            text += f"\nFAILED with status {done.returncode}\n"
        lines = trace.read_bytes() if trace.exists() else b""
    places = {(routine.decode(), place.decode()) for routine, place in set(PLACE.findall(lines))}
    return text, places, sum(map(int, SPARED.findall(lines)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dropin", type=Path, help="the folder of blasmux's libblas.so.3")
    parser.add_argument("backend")
    parser.add_argument("--levels", default="123")
    parser.add_argument("--types", default="sdcz")
    parser.add_argument("--verify", default="", help="also check every call on this backend")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    folder, name = NETLIB.resolve(), options.backend.partition(":")[0]
    checks = Checks()
    checks.need((folder / "xblat1s").exists(), "Netlib's test programs are not installed")
    checks.need_backend(options.backend)
    ours = KEEPING | {
        "LD_LIBRARY_PATH": f"{options.dropin.resolve()}:{os.getenv('LD_LIBRARY_PATH', '')}",
        "BLASMUX_BACKEND": options.backend,
        "BLASMUX_STRICT": "1",
        "BLASMUX_VERIFY": options.verify,
    }

    def compare(case):
        reference, *_ = run(folder, *case, {"LD_LIBRARY_PATH": str(folder)})
        # Tracing would turn off the short cut, which the runs on cpu are there to test.
        return reference, *run(folder, *case, ours, traced=name != "cpu")

    cases, total, seen, all_spared = list(programs(options.levels, options.types)), 0, set(), 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for (program, _), (reference, text, places, spared) in zip(
            cases, pool.map(compare, cases), strict=True
        ):
            passes, wanted = text.count("PASS"), reference.count("PASS")
            is_clean = not re.search("FAIL|FATAL|SUSPECT|ABANDONED", text)
            checks.check(
                f"{program}: {passes} passes of {wanted}", passes == wanted > 0 and is_clean, text
            )
            if options.verify:
                summary = re.search(
                    r"verify: [1-9]\d* calls compared, \d+ skipped, 0 differed", text
                )
                checks.check(f"{program}: {summary and summary[0]}", bool(summary), text)
            total += passes
            seen |= places
            all_spared += spared
    if options.levels == "123" and sorted(options.types) == sorted("sdcz"):
        checks.check(f"{total} passes in all", total == PASSES_OF_ALL)
    if name != "cpu":
        called = {routine for routine, _ in seen if not re.fullmatch(".rotm?g", routine)}
        elsewhere = {r for r, backend in seen if r in called and backend not in (name, "none")}
        elsewhere |= {routine for routine in called if (routine, name) not in seen}
        checks.check(
            f"all {len(called)} routines ran on {name}", called and not elsewhere, elsewhere
        )
        checks.check_spared("in all", all_spared)
    return checks.finish()


if __name__ == "__main__":
    sys.exit(main())
