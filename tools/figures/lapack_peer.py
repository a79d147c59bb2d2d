#!/usr/bin/env python3
"""SciPy's LAPACK wrappers beside a port to CuPy, from host arrays and back.

    lapack_peer.py factors|spectra

Run it under `blasmux run --backend cuda`. LAPACK overwrites its input, which is restored before the
clock starts. Results are checked by their product with a vector, without BLAS.
"""

import sys
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
from scipy.linalg import lapack
from turns import Side, compare

TURNS = 3
random = np.random.default_rng(1)


def times(a: Any, x: Any) -> Any:
    return np.einsum("ij,j", a, x)


def is_near(found: Any, wanted: Any) -> bool:
    return bool(np.abs(found - wanted).max() < 1e-7 * np.abs(wanted).max())


def beside_port(
    name: str,
    a: Any,
    ours: Callable[[Any], Any],
    port: Callable[[Any], Any],
    is_right: Callable[[Any], bool],
) -> None:
    copy = np.empty_like(a)
    sides: list[Side] = [
        (lambda: np.copyto(copy, a), lambda: ours(copy)),
        (lambda: None, lambda: port(cupy.asarray(a))),
    ]
    for before, timed in sides:
        before()
        timed()
    compare(f"{name}, n = {len(a)}", TURNS, sides, is_right)


def solve(a: Any, x: Any) -> None:
    beside_port(
        "dgesv",
        a,
        lambda copy: lapack.dgesv(copy, x, overwrite_a=True)[2],
        lambda there: cupy.linalg.solve(there, cupy.asarray(x)).get(),
        lambda result: is_near(times(a, result), x),
    )


def invert(a: Any, x: Any) -> None:
    def ours(copy: Any) -> Any:
        lu, pivots, _ = lapack.dgetrf(copy, overwrite_a=True)
        return lapack.dgetri(lu, pivots, overwrite_lu=True)[0]

    beside_port(
        "dgetrf and dgetri",
        a,
        ours,
        lambda there: cupy.linalg.inv(there).get(order="A"),
        lambda result: is_near(times(result, times(a, x)), x),
    )


def cholesky(a: Any, x: Any) -> None:
    """With zeros above the diagonal, which neither side reads."""
    a = np.triu(a.T).T
    a[np.diag_indices(len(a))] = len(a) / 4
    wanted = times(a, x) + times(a.T, x) - a.diagonal() * x
    beside_port(
        "dpotrf",
        a,
        lambda copy: lapack.dpotrf(copy, lower=True, clean=False, overwrite_a=True)[0],
        lambda there: cupy.linalg.cholesky(there).get(order="A"),
        lambda factor: is_near(times(factor, times(factor.T, x)), wanted),
    )


def qr(a: Any, x: Any) -> None:
    room = np.empty_like(a)

    def ours(copy: Any) -> Any:
        factors, taus, _, _ = lapack.dgeqrf(copy, overwrite_a=True)
        np.copyto(room, factors)
        return lapack.dorgqr(room, taus, overwrite_a=True)[0], factors

    beside_port(
        "dgeqrf and dorgqr",
        a,
        ours,
        lambda there: [factor.get(order="A") for factor in cupy.linalg.qr(there)],
        lambda pair: is_near(times(pair[0], times(np.tril(pair[1].T).T, x)), times(a, x)),
    )


def eigh(a: Any, x: Any) -> None:
    a = (a + a.T).T
    beside_port(
        "dsyevd",
        a,
        lambda copy: lapack.dsyevd(copy, lower=True, overwrite_a=True)[:2],
        lambda there: [part.get(order="A") for part in cupy.linalg.eigh(there)],
        lambda pair: is_near(times(pair[1], pair[0] * times(pair[1].T, x)), times(a, x)),
    )


def svd(a: Any, x: Any, name: str = "dgesdd") -> None:
    beside_port(
        name,
        a,
        lambda copy: lapack.dgesdd(copy, overwrite_a=True)[:3],
        lambda there: [part.get(order="A") for part in cupy.linalg.svd(there)],
        lambda parts: is_near(times(parts[0], parts[1] * times(parts[2], x)), times(a, x)),
    )


def deficient_svd(a: Any, x: Any) -> None:
    svd((a[:, :100] @ a[:100]).T, x, "dgesdd of rank 100")


SECTIONS: dict[str, dict[int, list[Callable[[Any, Any], None]]]] = {
    "factors": {8192: [solve, cholesky], 4096: [invert, qr]},
    "spectra": {4096: [eigh, svd, deficient_svd]},
}

if __name__ == "__main__":
    for order, kinds in SECTIONS[sys.argv[1]].items():
        matrix, vector = (random.random((order, order)) - 0.5).T, random.random(order)
        for kind in kinds:
            kind(matrix, vector)
