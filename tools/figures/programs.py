"""Running a build's programs, and printing what they measure as Markdown tables."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

Result = dict[str, Any]
Rows = Iterable[list[str]]
Item = TypeVar("Item")
# Every failure so far, for the exit status.
failures: list[str] = []


class Failure(Exception):
    """One measurement is lost, and the others go on."""


def output_of(words: list[str], **variables: str) -> tuple[str, str]:
    """What a program printed, and why it failed if it did."""
    try:
        done = subprocess.run(
            words, env=os.environ | variables, capture_output=True, text=True, check=False
        )
    except OSError as error:
        return "", str(error)
    if done.returncode == 0:
        sys.stderr.write(done.stderr)
        return done.stdout, ""
    return done.stdout, f"`{' '.join(words)}` gave {done.returncode}: {done.stderr[-600:]}"


def peer_results(words: list[str]) -> Iterator[Result]:
    """The lines of JSON from a program that compares. Those before a failure still count."""
    output, error = output_of(words)
    yield from (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    if error:
        raise Failure(error)


@dataclass
class Build:
    command: Path

    @property
    def library(self) -> Path:
        return self.command.resolve().parent.parent / "libblasmux.so"

    def bench(self, words: str, **variables: str) -> list[Result]:
        line = [str(self.command), "bench", *words.split(), "--json"]
        output, error = output_of(line, **variables)
        if error:
            raise Failure(error)
        # NVBLAS prints to standard output.
        report, _ = json.JSONDecoder().raw_decode(output, output.index('{"results"'))
        return list(report["results"])

    def handwritten(self, section: str) -> Iterator[Result]:
        program = self.command.parent / "figures/handwritten-peers"
        # The first release has another name for it, and one section for the small dense work.
        if (
            not program.exists()
            and (released := self.command.with_name("handwritten-race")).exists()
        ):
            return peer_results(
                [str(released), section if section in ("level3", "sparse") else "dense"]
            )
        return peer_results([str(program), section])


def failed(error: object) -> list[str]:
    failures.append(" ".join(str(error).split()))
    return [f"FAILED: {failures[-1]}"]


def each(rows_of: Callable[[Item], Rows], items: Iterable[Item]) -> Iterator[list[str]]:
    """The rows of each item. One that fails gives a row with its error."""
    for item in items:
        try:
            yield from rows_of(item)
        except (Failure, OSError, ValueError) as error:
            yield failed(error)


def table(heading: str, rows: Rows) -> None:
    columns = heading.split("|")
    for part in [columns, ["---"] * len(columns)], rows:
        for row in part:
            print("| " + " | ".join(row) + " |", flush=True)
    print(flush=True)
