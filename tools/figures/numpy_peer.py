#!/usr/bin/env python3
"""NumPy alone and under `blasmux run`: two processes, which take turns at each product.

    numpy_peer.py COMMAND [ORDER]

It prints a line of JSON for each, with the seconds of its products and of all its turns.
"""

import json
import subprocess
import sys
import time

PRODUCTS = 4
# OpenBLAS's threads spin for a while after a product, which would slow the other process.
PAUSE_SECONDS = 0.3
# It multiplies for each line of its input, and checks some elements without BLAS.
SCRIPT = """
import sys, time, numpy
n = int(sys.argv[1])
random = numpy.random.default_rng(1)
a, b = random.standard_normal((2, n, n))
print(0, flush=True)
for _ in sys.stdin:
    start = time.perf_counter()
    c = a @ b
    seconds = time.perf_counter() - start
    for i, j in random.integers(n, size=(16, 2)):
        assert abs(c[i, j] - (a[i] * b[:, j]).sum()) < 1e-9
    print(seconds, flush=True)
"""


class Side:
    def __init__(self, name: str, prefix: list[str], order: str) -> None:
        self.name = name
        self.products: list[float] = []
        start = time.perf_counter()
        words = [*prefix, sys.executable, "-c", SCRIPT, order]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.answer()
        self.whole = time.perf_counter() - start

    def answer(self) -> float:
        assert self.process.stdout
        return float(self.process.stdout.readline() or sys.exit(f"{self.name} ended early"))

    def multiply(self) -> None:
        assert self.process.stdin
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        self.products.append(self.answer())
        self.whole += time.perf_counter() - start

    def finish(self) -> None:
        start = time.perf_counter()
        self.process.communicate()
        self.whole += time.perf_counter() - start
        if self.process.returncode != 0:
            sys.exit(f"{self.name} gave {self.process.returncode}")
        print(json.dumps({"name": self.name, "products": self.products, "whole": self.whole}))


def main() -> None:
    order = sys.argv[2] if len(sys.argv) > 2 else "8192"
    sides = [
        Side("python", [], order),
        Side("blasmux run -- python", [sys.argv[1], "run", "--"], order),
    ]
    for product in range(PRODUCTS):
        for side in reversed(sides) if product % 2 else sides:
            side.multiply()
    for side in sides:
        side.finish()


if __name__ == "__main__":
    main()
