"""products.py BACKEND TRACE M N K CASE...: judges emulated products beside plain ones."""

import json
import sys
from pathlib import Path

import blasmux
import numpy as np
from scipy.linalg import blas

sys.path.insert(0, str(Path(__file__).parents[2] / "tools/figures"))

import factors

BACKEND, TRACE = sys.argv[1], Path(sys.argv[2])
M, N, K = map(int, sys.argv[3:6])
EPSILON = 2.0**-23


def single(kind):
    return [x.astype(np.float32) for x in kind(np, M, N, K)]


def both_ways(work, precision="f32"):
    """The emulated result, the plain one, and the marks in the trace of the first."""
    results = []
    for emulate in precision, "none":
        blasmux.install(BACKEND, strict=True, emulate=emulate, trace=TRACE)
        with np.errstate(all="ignore"):
            results.append(work())
    first, second = map(json.loads, TRACE.read_text().splitlines()[-2:])
    assert first["backend"] == BACKEND and "emulated" not in second
    return *results, {key for key in ("emulated", "redone") if first.get(key)}


def errors(a, b, *results):
    """Of each element, in epsilons of the sum of its terms' sizes."""
    wide = np.result_type(a, np.float64)
    sizes = np.abs(a.astype(wide)) @ np.abs(b.astype(wide))
    exact = a.astype(wide) @ b.astype(wide)
    return [np.abs(found - exact) / np.maximum(sizes, 1e-300) / EPSILON for found in results]


def dense():
    for kind in factors.DENSE:
        a, b = single(kind)
        ours, _, marks = both_ways(lambda: a @ b)  # noqa: B023
        assert marks == {"emulated"} and errors(a, b, ours)[0].max() <= 4, (kind, marks)


def sparse():
    a, b = single(factors.sparse)
    ours, _, marks = both_ways(lambda: a @ b)
    worst = errors(a, b, ours)[0].max()
    assert "emulated" in marks and 1 < worst <= 4, (marks, worst)


def one_term():
    """The split's worst: numbers just above 1, near the middle of two of f16's, and odd."""
    a, b = np.zeros((M, K), np.float32), np.zeros((K, N), np.float32)
    for line in a[:, 0], b[0]:
        middles, odd = 2 * np.random.randint([[0], [-256]], [[8], [256]], (2, len(line))) + 1
        line[:] = 1 + middles * 2.0**-11 + odd * EPSILON
    ours, _, marks = both_ways(lambda: a @ b)
    worst = errors(a, b, ours)[0].max()
    assert marks == {"emulated"} and 2 < worst <= 3.5, (marks, worst)


def integers():
    for kind in factors.integers, factors.counts:
        a, b = single(kind)
        ours, plain, marks = both_ways(lambda: a @ b)  # noqa: B023
        assert marks == {"emulated"} and errors(a, b, plain)[0].max() == 0, marks
        assert (ours == plain).all()


def complex_and_transposed():
    a, b = (x + 1j * np.roll(x, 1) for x in single(factors.signed))
    a[3, 5] = b[7, -1] = 1e-30
    a[-1] *= 1e-33
    a, b = a.astype(np.complex64), b.astype(np.complex64)
    stored = [lambda x: x, np.transpose, lambda x: x.conj().T]
    for way_a, way_b in (0, 0), (1, 2), (2, 1):
        given = stored[way_a](a), stored[way_b](b)
        ours, _, marks = both_ways(
            lambda: blas.cgemm(1, *given, trans_a=way_a, trans_b=way_b)  # noqa: B023
        )
        assert marks == {"emulated", "redone"} and errors(a, b, ours)[0].max() <= 4


def not_finite():
    a, b = single(factors.signed)
    a[1, 2], a[5, 7], a[9, -1], b[7, 3], b[0, 4] = np.nan, np.inf, -np.inf, 0, np.inf
    ours, plain, marks = both_ways(lambda: a @ b)
    assert marks == {"emulated", "redone"}
    is_finite = np.isfinite(plain)
    assert np.isnan(plain[5, 3]) and np.isinf(plain[5, 0]) and is_finite.any()
    assert np.array_equal(ours[~is_finite], plain[~is_finite], equal_nan=True)
    assert np.abs(ours[is_finite] - plain[is_finite]).max() < K * EPSILON * 8


def out_of_range():
    """Each term is a whole multiple of one power of two, so the plain product is exact."""
    a, b = (np.floor(4 * x) + 1 for x in single(factors.positive))
    steps = np.float32(2) ** (np.arange(K, dtype=np.float32) % 101 - 50)
    tiny, huge = np.float32(2.0**-140), np.float32(2.0**100)
    for left, right in (a * tiny, b), (a * tiny, b * huge), (a * steps, b / steps[:, None]):
        ours, plain, marks = both_ways(lambda: left @ right)  # noqa: B023
        assert marks == {"redone"} and plain.all() and (ours == plain).all()
    for scale, result in (huge, np.inf), (1 / huge, 0):
        ours, plain, marks = both_ways(lambda: (a * scale) @ (b * scale))  # noqa: B023
        assert marks == {"redone"} and (ours == result).all() and (plain == result).all()


def one_small_term():
    """A row's largest elements meet zeros, so its smallest make the result."""
    for power in range(-18, -44, -1):
        a, b = single(factors.positive)
        a[2], b[:-1, 6] = 1 + a[2], 0
        a[2, -1] *= np.float32(2.0**power)
        ours, _, marks = both_ways(lambda: a @ b)  # noqa: B023
        assert errors(a[2:3], b[:, 6:7], ours[2, 6])[0] <= 4, power
        assert "emulated" in marks and ("redone" in marks or power > -25)


def structured():
    """Level 3 routines that are built from gemm."""
    x = np.random.standard_normal((2 * M, 2 * M)).astype(np.float32)
    t = np.tril(x) / (2 * M) + np.eye(2 * M, dtype=np.float32)
    for work in (
        lambda: blas.ssyrk(1, x),
        lambda: blas.strmm(2, t, x, lower=True),
        lambda: blas.strsm(2, t, x, lower=True),
    ):
        ours, plain, marks = both_ways(work)
        assert marks == {"emulated"}
        assert np.abs(ours - plain).max() <= 2 * M**0.5 * EPSILON * np.abs(plain).max()


def double():
    """By cuBLAS, which a private setting makes eager."""
    a, b = factors.graded(np, M, N, K)
    ours, plain, marks = both_ways(lambda: a @ b, "f64")
    assert marks == {"emulated"} and (ours != plain).any()
    rows = slice(None, None, M // 32)
    exact, sizes = a[rows].astype(np.longdouble) @ b, np.abs(a[rows]) @ np.abs(b)
    worst = [(np.abs(found[rows] - exact) / sizes).max() / 2.0**-52 for found in (ours, plain)]
    assert worst[0] <= 1.1 * worst[1], worst
    a[1, 2], b[3, 4] = np.nan, np.inf
    ours, plain, _ = both_ways(lambda: a @ b, "f64")
    assert (np.isnan(ours) == np.isnan(plain)).all() and (np.isinf(ours) == np.isinf(plain)).all()


np.random.seed(1)
for case in sys.argv[6:]:
    globals()[case]()
