#!/usr/bin/env python3
"""Times SciPy or CuPy on the Poisson matrix of `blasmux bench`.

    sparse_peer.py scipy|cupy ROWS NAME...

A name is spmv, spgemm or cg. It prints the median seconds of each; for cg, per product with A.
"""

import importlib
import statistics
import sys
import time
from typing import Any

import scipy.sparse

ITERATIONS = 200


def poisson(rows: int) -> Any:
    side = int((rows + 0.5) ** (1 / 3))
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    plane = scipy.sparse.kronsum(line, line, "csr")
    matrix = scipy.sparse.kronsum(plane, line, "csr")
    matrix.eliminate_zeros()
    assert matrix.nnz == 7 * side**3 - 6 * side**2
    return matrix


def main() -> None:
    on_gpu = sys.argv[1] == "cupy"
    arrays = importlib.import_module("cupy" if on_gpu else "numpy")
    sparse = importlib.import_module("cupyx.scipy.sparse" if on_gpu else "scipy.sparse")
    solvers = importlib.import_module(sparse.__name__ + ".linalg")
    a = sparse.csr_matrix(poisson(int(sys.argv[2])))
    b = arrays.ones(a.shape[0])

    def seconds(name: str) -> float:
        steps: list[object] = []
        start = time.perf_counter()
        if name == "cg":
            solvers.cg(a, b, atol=1e-6 * len(b) ** 0.5, maxiter=ITERATIONS, callback=steps.append)
        else:
            _ = a @ (b if name == "spmv" else a)
        if on_gpu:
            arrays.cuda.Device().synchronize()
        return (time.perf_counter() - start) / max(1, len(steps))

    for name in sys.argv[3:]:
        seconds(name)
        print(statistics.median(seconds(name) for _ in range(21 if name == "spmv" else 5)))


if __name__ == "__main__":
    main()
