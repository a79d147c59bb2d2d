"""Reads what a client reported, and compares it with the same client's run without blasmux."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

# About 40 n ε for the programs here, whose matrices have n = 120 and are well conditioned.
TOLERANCE = 1e-12


@dataclass
class Tally:
    """A suite's passes and failures, by test or by group of tests."""

    finished: bool
    passed: Counter = field(default_factory=Counter)
    failed: Counter = field(default_factory=Counter)
    # Failures that the suite itself marks as its own bugs. They come and go with the rounding.
    known_bugs: Counter = field(default_factory=Counter)

    def compare(self, usual):
        problems = [f"failed: {name} ({n})" for name, n in (self.failed - usual.failed).items()]
        lost = usual.passed - self.passed - (self.known_bugs - usual.known_bugs)
        problems += [f"did not pass: {name} ({n})" for name, n in lost.items()]
        if not self.finished:
            problems.append("it did not run to its end")
        if not usual.finished or not usual.passed.total():
            problems.append("it does not work without blasmux")
        return f"{self}; without blasmux {usual}", problems

    def __str__(self):
        parts = [f"{self.passed.total()} passed"]
        for label, counts in ("failed", +self.failed), ("known bugs", +self.known_bugs):
            if counts:
                parts.append(f"{counts.total()} {label} ({' '.join(list(counts)[:5])})")
        return ", ".join(parts)


@dataclass
class Answers:
    """A computation's arrays, by name."""

    finished: bool
    arrays: dict

    def compare(self, usual):
        errors = {
            name: relative_error(self.arrays.get(name, []), wanted)
            for name, wanted in usual.arrays.items()
        }
        problems = [f"{name} differs by {e:.1e}" for name, e in errors.items() if e > TOLERANCE]
        if not self.finished:
            problems.append("it did not run to its end")
        if not usual.finished or not errors:
            problems.append("it does not work without blasmux")
        worst = max(errors.values(), default=math.inf)
        return f"{len(errors)} results within {worst:.1e} of the usual ones", problems


def relative_error(found, wanted):
    if len(found) != len(wanted) or not all(map(math.isfinite, found + wanted)):
        return math.inf
    return math.dist(found, wanted) / math.hypot(*wanted)


def read_answers(done, _folder):
    arrays = defaultdict(list)
    for name, number in re.findall(r"^(\w+) +(\S+)$", done.stdout, re.M):
        arrays[name].append(float(number))
    return Answers(done.returncode == 0, dict(arrays))


def read_pytest(done, folder):
    report = folder / "report.xml"
    # Status 1 only means that tests failed, which they may do without blasmux too.
    tally = Tally(done.returncode in (0, 1) and report.exists())
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        name, marks = f"{case.get('classname')}.{case.get('name')}", {child.tag for child in case}
        if marks & {"failure", "error"}:
            tally.failed[name] += 1
        elif "skipped" not in marks:
            tally.passed[name] += 1
    return tally


def read_octave(done, _folder):
    tally = Tally(done.returncode == 0)
    for name, *counts in re.findall(r"^counted (\S+) (\d+) (\d+) (\d+)$", done.stdout, re.M):
        tally.passed[name], tally.failed[name], tally.known_bugs[name] = map(int, counts)
    return tally


def read_xlintst(done, _folder):
    """The program exits with 0 after failures, so only its text tells."""
    text = done.stdout
    tally = Tally(done.returncode == 0 and "End of tests" in text)
    for path, count in re.findall(r"All tests for (\w+) .* threshold \( *(\d+) tests run", text):
        tally.passed[path] += int(count)
    for path, failed, count in re.findall(
        r"(\w+)(?: drivers)? *: +(\d+) out of +(\d+) tests", text
    ):
        tally.passed[path] += int(count) - int(failed)
        tally.failed[path] += int(failed)
    # The tests of error exits and of equilibration give a verdict without a count.
    tally.passed.update(
        re.findall(r"(\w+) \w+ +passed the (?:tests of the error|threshold *$)", text, re.M)
    )
    tally.failed.update(re.findall(r"(\w+)(?: \w+)? +failed (?:the tests of the error|test)", text))
    tally.failed["error messages"] = sum(map(int, re.findall(r"(\d+) error messages rec", text)))
    return tally
