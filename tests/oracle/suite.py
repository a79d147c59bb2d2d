#!/usr/bin/env python3
"""Runs `blasmux diff` on one backend, and reports each routine as a test."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from harness import COMMAND, Checks, run


def main():
    backend, *options = sys.argv[1:]
    checks = Checks()
    checks.need_backend(backend)
    cap = os.getenv("BLASMUX_DEVICE_MEMORY", "")
    done = run(COMMAND, "diff", backend, "--json", *options, BLASMUX_DEVICE_MEMORY=cap)
    checks.check("the command succeeds", done.returncode == 0, done.stderr)
    report = json.loads(done.stdout)
    oversized = report["backends"][0]["oversized"]
    if cap:
        print(f"# skipped: {oversized} runs that are not streamed and do not fit")
    else:
        checks.check("every case fits the device", oversized == 0)
    for routine, score in report["backends"][0]["routines"].items():
        found = [d for d in report["differences"] if d["routine"] == routine and not d["vendor"]]
        name = f"{routine}: {score['runs']} runs, worst error {score['worst']} of its bound"
        checks.check(name, score["failures"] == 0, json.dumps(found, indent=1))
    return checks.finish()


if __name__ == "__main__":
    sys.exit(main())
