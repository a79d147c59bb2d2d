"""A running worker.py, as compare.py sees it."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

WORKER = Path(__file__).with_name("worker.py")


class Failure(Exception):
    """One job is lost, and the others go on."""


@dataclass
class Answers:
    """All must agree with the first."""

    tolerance: float
    first: list[float] = field(default_factory=list)

    def check(self, answer: list[float]) -> None:
        self.first = self.first or answer
        bound = self.tolerance * max(map(abs, self.first))
        for found, expected in zip(answer, self.first, strict=True):
            if not abs(found - expected) <= bound:
                raise Failure(f"the answers differ: {found} against {expected}")


class Process:
    def __init__(self, launcher: list[str], arguments: list[str], answers: Answers) -> None:
        self.words = [*launcher, sys.executable, "-B", str(WORKER), *arguments]
        self.answers = answers
        self.times: list[float] = []
        self.first_answer_seconds = 0.0
        self.birth = time.perf_counter()
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(self.words, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    def work(self) -> float:
        """Has it do the work once, and gives the seconds."""
        assert self.child.stdin and self.child.stdout
        print(file=self.child.stdin, flush=True)
        line = self.child.stdout.readline()
        self.first_answer_seconds = self.first_answer_seconds or time.perf_counter() - self.birth
        if not line:
            raise Failure("it ended early")
        result = json.loads(line)
        self.answers.check(result["answer"])
        self.times.append(result["seconds"])
        return self.times[-1]

    def end(self) -> float:
        """Gives the seconds that its exit took."""
        if self.child.returncode is not None:
            return 0
        start = time.perf_counter()
        errors = self.child.communicate()[1]
        if self.child.returncode != 0:
            raise Failure(f"{self.words[0]} gave {self.child.returncode}: {errors[-400:]}")
        return time.perf_counter() - start
