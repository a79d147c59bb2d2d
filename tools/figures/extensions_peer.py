#!/usr/bin/env python3
"""OpenBLAS's extensions on the cpu backend, beside OpenBLAS's own.

    extensions_peer.py LIBRARY

The sides take turns, and it prints a line of JSON with their medians. The data are small integers,
so every answer is exact.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from turns import Side, Step, compare

os.environ["BLASMUX_BACKEND"] = "cpu"
LIBRARIES = ctypes.CDLL(sys.argv[1]), ctypes.CDLL("libopenblas.so.0")
COLUMN_MAJOR, TRANSPOSE, TURNS = 102, 112, 21


def integers(*shape: int) -> Any:
    return np.random.default_rng(1).integers(-9999, 10000, shape).astype(float)


def address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def reduction(name: str, returns: Any, x: Any, expected: Any) -> None:
    """Each turn reads as many elements, in as many calls as that takes."""

    def repeated(library: ctypes.CDLL) -> Any:
        function, arguments = library["cblas_" + name], (len(x), address(x), 1)
        function.restype = returns
        return {function(*arguments) for _ in range(10**7 // len(x))}

    sides: list[Side] = [(lambda: None, partial(repeated, library)) for library in LIBRARIES]
    compare(f"{name}, n = {len(x)}", TURNS, sides, lambda found: bool(found == {expected}), pause=0)


def on_matrix(name: str, start: Any, expected: Any, call: Callable[[Any, Any], Any]) -> None:
    """`call` gets the function, and the address of a copy of `start` to overwrite."""
    target = np.empty_like(start)

    def timed(library: ctypes.CDLL) -> Step:
        return partial(call, library["cblas_" + name], address(target))

    sides: list[Side] = [
        (partial(np.copyto, target, start), timed(library)) for library in LIBRARIES
    ]
    label = f"{name}, {start.shape[1]} × {start.shape[0]}"
    compare(label, TURNS, sides, lambda _: np.array_equal(target.ravel(), expected.ravel()), 0)


def transpose_in_place(m: int, n: int) -> None:
    a, two = integers(n, m), ctypes.c_double(2)
    on_matrix("dimatcopy", a, 2 * a.T, lambda f, c: f(COLUMN_MAJOR, TRANSPOSE, m, n, two, c, m, n))


def add(n: int) -> None:
    a, two = integers(n, n), ctypes.c_double(2)
    on_matrix("dgeadd", a, 4 * a, lambda f, c: f(COLUMN_MAJOR, n, n, two, address(a), n, two, c, n))


def main() -> None:
    for n in 10**4, 10**7:
        x = integers(n)
        # Not ssum, which OpenBLAS 0.3.21 gets wrong.
        reduction("dsum", ctypes.c_double, x, x.sum())
        reduction("idamin", ctypes.c_size_t, x, abs(x).argmin())
        reduction("idmax", ctypes.c_size_t, x, x.argmax())
    add(2000)
    for m, n in (200, 200), (2000, 2000), (3000, 1000):
        transpose_in_place(m, n)


if __name__ == "__main__":
    main()
