#!/usr/bin/env python3
"""Adds up the cases in Meson's test logs, and names what failed or was skipped."""

import json
import sys
from collections import Counter
from pathlib import Path


def main():
    totals, skips = Counter(), Counter()
    for log in sys.argv[1:]:
        for test in map(json.loads, Path(log).read_text().splitlines()):
            lines = test["stdout"].splitlines()
            failures = [line for line in lines if line.startswith("not ok")]
            # A crash or a timeout leaves no such line.
            if test["result"] not in ("OK", "SKIP") and not failures:
                failures = [test["result"]]
            for failure in failures:
                print(f"failed: {test['name']}: {failure}")
            skips.update(line.partition("# SKIP ")[2] for line in lines if "# SKIP " in line)
            totals["failed"] += len(failures)
            totals["passed"] += sum(
                line.startswith("ok") and "# SKIP" not in line for line in lines
            )
    for reason, count in skips.items():
        print(f"skipped {count}: {reason}")
    print(f"{totals['passed']} passed, {totals['failed']} failed, {skips.total()} skipped")
    return 1 if totals["failed"] or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
