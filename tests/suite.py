#!/usr/bin/env python3
"""Runs `blasmux diff` on one backend, and reports each routine as a test."""

import json
import os
import re
import sys

from harness import COMMAND, Checks, run

# docs/limits.md: their operands must fit the device.
NOT_STREAMED = re.compile(r"csr|lange|larf|gemm_b?f16")


def streamed_routines():
    report = json.loads(run(COMMAND, "diff", "cpu", "--json", "--cases=1").stdout)
    return [name for name in report["backends"][0]["routines"] if not NOT_STREAMED.search(name)]


def main():
    backend, *options = sys.argv[1:]
    checks = Checks()
    checks.need_backend(backend)
    cap = os.getenv("BLASMUX_DEVICE_MEMORY", "")
    if cap:
        options += ["--routine", ",".join(streamed_routines())]
    done = run(COMMAND, "diff", backend, "--json", *options, BLASMUX_DEVICE_MEMORY=cap)
    checks.check("the command succeeds", done.returncode == 0, done.stderr)
    report = json.loads(done.stdout)
    for routine, score in report["backends"][0]["routines"].items():
        found = [d for d in report["differences"] if d["routine"] == routine and not d["vendor"]]
        name = f"{routine}: {score['runs']} runs, worst error {score['worst']} of its bound"
        checks.check(name, score["failures"] == 0, json.dumps(found, indent=1))
    return checks.finish()


if __name__ == "__main__":
    sys.exit(main())
