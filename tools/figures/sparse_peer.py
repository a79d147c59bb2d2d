#!/usr/bin/env python3
"""blasmux and SciPy or CuPy take turns in one process, on the Poisson matrix of `blasmux bench`.

    sparse_peer.py LIBBLASMUX scipy|cupy ROWS NAME...

A name is spmv, spgemm, cg or bicgstab. For each it prints a line of JSON with the median seconds
and the check. A solver's seconds are per product with A, and its peer is always cg.
"""

import importlib
import inspect
import json
import os
import statistics
import sys
import time
from typing import Any

import numpy
import scipy.sparse
from native import Problem

ITERATIONS = 200
# The threads of either side spin for a while after its work, which would slow the other.
PAUSE_SECONDS = 0.15
WARM_UP_SECONDS = 0.01


def poisson(rows: int) -> Any:
    side = int((rows + 0.5) ** (1 / 3))
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    plane = scipy.sparse.kronsum(line, line, "csr")
    matrix = scipy.sparse.kronsum(plane, line, "csr")
    matrix.eliminate_zeros()
    matrix.sort_indices()
    assert matrix.nnz == 7 * side**3 - 6 * side**2
    return matrix


def distance(found: Any, expected: Any) -> float:
    return float(numpy.linalg.norm(found - expected) / numpy.linalg.norm(expected))


class Comparison:
    def __init__(self, library: str, on_gpu: bool, rows: int) -> None:
        self.on_gpu = on_gpu
        self.arrays = importlib.import_module("cupy" if on_gpu else "numpy")
        sparse = importlib.import_module("cupyx.scipy.sparse" if on_gpu else "scipy.sparse")
        self.cg = importlib.import_module(sparse.__name__ + ".linalg").cg
        self.matrix = poisson(rows)
        self.host_b = numpy.random.default_rng(1).uniform(0.5, 1.5, self.matrix.shape[0])
        self.a, self.b = sparse.csr_matrix(self.matrix), self.arrays.asarray(self.host_b)
        self.problem = Problem(library, "cuda" if on_gpu else "cpu", self.matrix, self.host_b)
        # blasmux's default goal. Older versions call the relative tolerance tol.
        relative = "rtol" if "rtol" in inspect.signature(self.cg).parameters else "tol"
        self.goal = {relative: 1e-6, "atol": 0.0, "maxiter": ITERATIONS}
        self.result: Any = None

    def ours(self, name: str) -> int:
        """Like `theirs`, it does the work once and gives the number of products."""
        if name in ("spmv", "spgemm"):
            getattr(self.problem, name)()
            return 1
        self.problem.solve(name, ITERATIONS)
        return int(self.problem.solved.iterations) * (1 if name == "cg" else 2)

    def theirs(self, name: str) -> int:
        steps: list[object] = []
        self.result = None
        if name in ("spmv", "spgemm"):
            self.result = self.a @ (self.b if name == "spmv" else self.a)
        else:
            self.result, _ = self.cg(self.a, self.b, callback=steps.append, **self.goal)
        if self.on_gpu:
            self.arrays.cuda.Device().synchronize()
        return max(1, len(steps))

    def check(self, name: str) -> str:
        problem, theirs = self.problem, self.result.get() if self.on_gpu else self.result
        if name == "spgemm":
            ours = scipy.sparse.csr_matrix(problem.square_arrays(), self.matrix.shape)
            apart, allowed = abs(ours - theirs).max(), 1e-12
        elif name == "spmv":
            apart, allowed = distance(problem.read(problem.x), theirs), 1e-12
        else:
            residual = numpy.linalg.norm(self.host_b - self.matrix @ problem.read(problem.x))
            if not abs(residual - problem.solved.residual) <= 1e-3 * residual:
                return f"the residual is {residual:.3g}, not {problem.solved.residual:.3g}"
            # Only the same method has the same iterates, and it may stop a step apart.
            problem.solve("cg", ITERATIONS)
            apart, allowed = distance(problem.read(problem.x), theirs), 1e-5
        return "ok" if apart <= allowed else f"the results differ by {apart:.3g}"

    def measure(self, name: str) -> dict[str, object]:
        sides = {"ours": self.ours, "theirs": self.theirs}
        samples: dict[str, list[float]] = {side: [] for side in sides}
        is_brief = dict.fromkeys(sides, False)
        # Round 0 warms up.
        for round_ in range(1 + (9 if name == "spmv" else 5)):
            for side in reversed(sides) if round_ % 2 else sides:
                time.sleep(0 if self.on_gpu else PAUSE_SECONDS)
                # Brief work needs its threads awake and its data in the caches again.
                warm_until = time.perf_counter() + WARM_UP_SECONDS
                while is_brief[side] and time.perf_counter() < warm_until:
                    sides[side](name)
                start = time.perf_counter()
                products = sides[side](name)
                seconds = time.perf_counter() - start
                is_brief[side] = seconds < 5 * WARM_UP_SECONDS
                samples[side].append(seconds / products)
        medians = {side: statistics.median(times[1:]) for side, times in samples.items()}
        return {"name": name, "rows": len(self.host_b), **medians, "check": self.check(name)}


def main() -> None:
    # A fallback to the CPU must not pass for a device's time.
    os.environ["BLASMUX_STRICT"] = "1"
    comparison = Comparison(sys.argv[1], sys.argv[2] == "cupy", int(sys.argv[3]))
    for name in sys.argv[4:]:
        print(json.dumps(comparison.measure(name)), flush=True)


if __name__ == "__main__":
    main()
