"""pool.py METHOD: NumPy multiplies in the parent, and then in a pool started that way."""

import multiprocessing
import sys

import numpy as np

ORDER = 300


def is_right(seed):
    whole = np.random.default_rng(seed).integers(-9, 9, (2, ORDER, ORDER))
    a, b = whole.astype(float)
    # NumPy multiplies integers without BLAS.
    return np.array_equal(a @ b, whole[0] @ whole[1])


if __name__ == "__main__":
    assert is_right(0)
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        assert all(pool.map(is_right, range(1, 5)))
    assert is_right(5)
