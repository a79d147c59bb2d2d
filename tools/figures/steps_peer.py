#!/usr/bin/env python3
"""Steps of NumPy programs. Run it under `blasmux run`, with pip's NumPy.

    steps_peer.py busy     a product right after a threaded CPU call, and after a pause
    steps_peer.py copies   a change of layout by one dcopy a column, ours and OpenBLAS's

The sides take turns, and it prints a line of JSON with their medians.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from turns import Side, compare

# Calls through this handle bypass blasmux.
OPENBLAS = ctypes.CDLL(str(next(Path(np.__file__).parents[1].glob("numpy.libs/*openblas*"))))
BLASMUX = ctypes.CDLL(None)


def same_as(expected: Any) -> Callable[[Any], bool]:
    return lambda result: np.array_equal(result[::7], expected[::7])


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
    compare("a @ a, n = 4096", 9, sides, same_as(expected))


def by_columns(library: ctypes.CDLL, a: Any) -> Any:
    copy, transposed = library.scipy_dcopy_64_, np.empty_like(a)
    n, one = map(ctypes.byref, integers(len(a), 1))
    source, target, pointer = a.ctypes.data, transposed.ctypes.data, ctypes.c_void_p
    for column in range(len(a)):
        copy(n, pointer(source + 8 * column), n, pointer(target + 8 * len(a) * column), one)
    return transposed


def copies_of(a: Any) -> None:
    sides: list[Side] = [
        (lambda: None, lambda: by_columns(BLASMUX, a)),
        (lambda: None, lambda: by_columns(OPENBLAS, a)),
    ]
    compare(f"n = {len(a)}", 3, sides, same_as(a.T))


def copies() -> None:
    for order in 2100, 8000, 8192:
        copies_of(np.random.default_rng(1).random((order, order)))


if __name__ == "__main__":
    {"busy": busy, "copies": copies}[sys.argv[1]]()
