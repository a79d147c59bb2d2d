#!/usr/bin/env python3
"""Steps of NumPy programs. Run it under `blasmux run`, with pip's NumPy.

    steps_peer.py busy     a product right after a threaded CPU call, and after a pause
    steps_peer.py copies   a change of layout by one dcopy a column, ours and OpenBLAS's

The sides take turns, and it prints a line of JSON with their medians.
"""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

# OpenBLAS's threads spin for less than this after a call.
PAUSE_SECONDS = 0.2
# Calls through this handle bypass blasmux.
OPENBLAS = ctypes.CDLL(str(next(Path(np.__file__).parents[1].glob("numpy.libs/*openblas*"))))
BLASMUX = ctypes.CDLL(None)

Step = Callable[[], Any]


def compare(name: str, turns: int, sides: list[tuple[Step, Step]], expected: Any) -> None:
    """A side is what comes just before, and what is timed."""
    times: list[list[float]] = [[], []]
    is_right = True
    for turn in range(turns):
        for at in turn % 2, 1 - turn % 2:
            before, timed = sides[at]
            time.sleep(PAUSE_SECONDS)
            before()
            start = time.perf_counter()
            result = timed()
            times[at].append(time.perf_counter() - start)
            is_right &= np.array_equal(result[::7], expected[::7])
            del result
    ours, theirs = map(statistics.median, times)
    check = "ok" if is_right else "a wrong result"
    print(json.dumps({"name": name, "ours": ours, "theirs": theirs, "check": check}), flush=True)


def integers(*values: int) -> list[ctypes.c_int64]:
    return [ctypes.c_int64(value) for value in values]


def product_on_cpu(a: Any) -> Any:
    c, n = np.empty_like(a), ctypes.c_int64(len(a))
    one, zero = ctypes.c_double(1), ctypes.c_double(0)
    x, y = (ctypes.c_void_p(array.ctypes.data) for array in (a, c))
    OPENBLAS.scipy_cblas_dgemm64_(101, 111, 111, n, n, n, one, x, n, x, n, zero, y, n)
    return c


def busy() -> None:
    """Products of small integers are exact."""
    a = np.random.default_rng(1).integers(-4, 5, (4096, 4096)).astype(float)
    small = a[:512, :512].copy()
    expected, start = product_on_cpu(a), time.monotonic()
    while time.monotonic() < start + 4:
        a @ a
    sides = [(lambda: product_on_cpu(small), lambda: a @ a), (lambda: None, lambda: a @ a)]
    compare("a @ a, n = 4096", 9, sides, expected)


def by_columns(library: ctypes.CDLL, a: Any) -> Any:
    copy, transposed = library.scipy_dcopy_64_, np.empty_like(a)
    n, one = map(ctypes.byref, integers(len(a), 1))
    source, target, pointer = a.ctypes.data, transposed.ctypes.data, ctypes.c_void_p
    for column in range(len(a)):
        copy(n, pointer(source + 8 * column), n, pointer(target + 8 * len(a) * column), one)
    return transposed


def copies_of(a: Any) -> None:
    sides: list[tuple[Step, Step]] = [
        (lambda: None, lambda: by_columns(BLASMUX, a)),
        (lambda: None, lambda: by_columns(OPENBLAS, a)),
    ]
    compare(f"n = {len(a)}", 3, sides, a.T)


def copies() -> None:
    for order in 8000, 8192:
        copies_of(np.random.default_rng(1).random((order, order)))


if __name__ == "__main__":
    {"busy": busy, "copies": copies}[sys.argv[1]]()
