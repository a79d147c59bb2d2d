"""profile()."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from . import _library

_NO_TOTALS: Any = {"rows": [], "reasons": {}, "verified": None}


@dataclass(frozen=True)
class Row:
    """One routine on one device, with the keys of `blasmux run --profile=FILE`."""

    routine: str
    backend: str
    device: int | str
    calls: int
    seconds: float
    gflops: float
    bytes_moved: int
    bytes_spared: int


@dataclass(repr=False)
class Profile:
    """The calls of all threads during a block. It is filled in when the block ends."""

    rows: list[Row] = field(default_factory=list)  # costliest first
    seconds: float = 0  # the block's wall time
    stayed_on_cpu: dict[str, int] = field(default_factory=dict)  # large calls, by reason
    compared: int = 0  # these three count calls under `verify`
    skipped: int = 0
    differed: int = 0

    def __repr__(self) -> str:
        if not self.rows:
            return f"no call reached blasmux in {self.seconds:.3f} s"
        line = "{:<8} {:<10} {:>9} {:>10} {:>9} {:>14}".format
        lines = [line("routine", "backend", "calls", "seconds", "GFLOP/s", "bytes moved")]
        for row in self.rows:
            place = row.backend if row.device == "none" else f"{row.backend}:{row.device}"
            figures = row.calls, f"{row.seconds:.6f}", f"{row.gflops:.2f}", row.bytes_moved
            lines.append(line(row.routine, place, *figures))
        inside = sum(row.seconds for row in self.rows)
        lines.append(f"{inside:.3f} s in these calls, {self.seconds:.3f} s of wall time")
        if self.stayed_on_cpu:
            lines.append("calls of a millisecond or more that stayed on the CPU:")
            lines += [f"{calls:>8}  {reason}" for reason, calls in self.stayed_on_cpu.items()]
        if self.compared or self.skipped:
            lines.append(
                f"verify: {self.compared} calls compared, {self.skipped} skipped, "
                f"{self.differed} differed"
            )
        return "\n".join(lines)

    def _json_lines(self) -> str:
        rows = [asdict(row) for row in self.rows]
        for row in rows:
            if not row["bytes_spared"]:
                del row["bytes_spared"]
        return "".join(json.dumps(row) + "\n" for row in rows)


@contextmanager
def profile() -> Iterator[Profile]:
    """`with profile() as p:` totals the block's calls. Blocks may nest and overlap."""
    taken = Profile()
    before, start, owner = _library.totals(), time.perf_counter(), os.getpid()
    _library.count_profiles(1)
    try:
        yield taken
    finally:
        _library.count_profiles(-1)
        taken.seconds = time.perf_counter() - start
        # A child of fork starts its totals afresh.
        _subtract(taken, _library.totals(), before if os.getpid() == owner else _NO_TOTALS)


def _sums_by_place(totals: Any) -> dict[tuple[str, str, int | str], list[Any]]:
    return {(row["routine"], row["backend"], row["device"]): row["sums"] for row in totals["rows"]}


def _minus(later: list[Any], earlier: list[Any] | None) -> list[Any]:
    return [a - b for a, b in zip(later, earlier, strict=True)] if earlier else later


def _subtract(taken: Profile, after: Any, before: Any) -> None:
    earlier = _sums_by_place(before)
    for place, sums in _sums_by_place(after).items():
        calls, seconds, flops, moved, spared = _minus(sums, earlier.get(place))
        if calls > 0:
            gflops = 1e-9 * flops / seconds if seconds > 0 else 0
            taken.rows.append(Row(*place, calls, seconds, gflops, moved, spared))
    taken.rows.sort(key=lambda row: -row.seconds)
    for reason, calls in after["reasons"].items():
        if (added := calls - before["reasons"].get(reason, 0)) > 0:
            taken.stayed_on_cpu[reason] = added
    taken.compared, taken.skipped, taken.differed = _minus(after["verified"], before["verified"])
