"""scenes.py SCENE: NumPy and SciPy at work. It prints each result's name and a digest."""

import hashlib
import sys
import warnings

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

warnings.simplefilter("ignore")
random = np.random.default_rng(1)
N = 70


def show(name, *results):
    data = b"".join(np.asarray(result).tobytes() for result in results)
    print(name, hashlib.sha256(data).hexdigest())


def matrix(kind, rows=N, cols=N):
    parts = random.standard_normal((2, rows, cols))
    return (parts[0] + 1j * parts[1] if np.dtype(kind).kind == "c" else parts[0]).astype(kind)


def ordinary(kind):
    """It checks its own results."""
    a, b, tall = matrix(kind), matrix(kind, cols=3), matrix(kind, 2 * N)
    definite = np.einsum("ki,kj", tall.conj(), tall)

    def same(x, y):
        assert np.abs(x - y).max() < 3e3 * np.finfo(kind).eps * np.abs(y).max() * N

    def product(x, y):
        return np.einsum("ik,kj", x, y)

    same(product(a, np.linalg.solve(a, b)), b)
    same(product(a, linalg.solve(a, b)), b)
    same(product(linalg.inv(a), a), np.eye(N))
    factor = np.linalg.cholesky(definite)
    same(product(factor, factor.conj().T), definite)
    same(product(definite, linalg.cho_solve(linalg.cho_factor(definite), b)), b)
    same(product(factor, linalg.solve_triangular(factor, b, lower=True)), b)
    q, r = np.linalg.qr(tall)
    same(product(q, r), tall)


def conventions(kind):
    """It prints what does not depend on rounding, or only in its last digits."""
    a, tall = matrix(kind), matrix(kind, 2 * N)
    names = "getrf gecon potrf geqrf trtri getri gels"
    getrf, gecon, potrf, geqrf, trtri, getri, gels = lapack.get_lapack_funcs(names.split(), [a])
    lu, pivots, info = getrf(a)
    print("getrf", pivots.tolist(), info, *(f"{gecon(lu, 9, norm)[0]:.3g}" for norm in "1I"))
    print("a sign of 0", f"{gecon(np.array([[2, 0.50515], [0, 2.5]], kind), 3)[0]:.4g}")
    qr, taus, work, info = geqrf(tall)
    print("geqrf", np.sign(np.diag(qr).real).tolist(), f"{abs(taus).sum():.3f}", info)
    print("work", work[0].real >= N)
    if a.dtype.kind == "f":
        # It reads a vector that gecon leaves in its workspace.
        t, u, v = np.triu(a[:6, :6]), np.triu(a[6:12, :6]), np.eye(6, dtype=kind)
        print("tgsyl", f"{lapack.get_lapack_funcs('tgsyl', [a])(t, u, v, v, t, v, ijob=2)[3]:.3g}")
    a[:, 40] = 0
    lu, pivots, info = getrf(a)
    print("singular", info, getri(lu, pivots)[1], trtri(a)[1], gels(a, a[:, :2])[-1])
    print("its condition", gecon(lu, 9))
    indefinite = np.einsum("ki,kj", tall.conj(), tall)
    indefinite[50, 50] = -1
    for lower in 0, 1:
        factor, info = potrf(indefinite, lower=lower, clean=0)
        print("indefinite", info, np.isfinite(factor).all(), f"{factor[49, 49].real:.3g}")
        show("other triangle", np.triu(factor, 1) if lower else np.tril(factor, -1))
    graded = matrix(kind)
    graded[:, 0] *= np.finfo(kind).tiny / 64
    lu, pivots, info = getrf(graded)
    print("a subnormal column", info, np.isfinite(lu).all())


def graded(kind):
    """The last column is far smaller or larger than the others. It checks its own results."""
    limits = np.finfo(kind)
    for size in limits.tiny / 64, np.sqrt(limits.tiny) / 2**14, np.sqrt(limits.max) * 4:
        a = matrix(kind, 2 * N)
        a[:, -1] *= size
        for left, right in linalg.lu(a, permute_l=True), linalg.qr(a, mode="economic"):
            errors = np.abs(np.einsum("ik,kj", left, right) - a).max(axis=0)
            assert (errors < 3e3 * limits.eps * np.abs(a).max(axis=0) * N).all(), size


def factors(kind):
    a = matrix(kind) + N * np.eye(N, dtype=kind)
    for routine in lapack.get_lapack_funcs(["getrf", "potrf", "geqrf"], [a]):
        assert routine(a)[-1] == 0


def reflectors(kind):
    factors, taus = linalg.qr(matrix(kind, 4 * N, 4 * N), mode="raw")[0]
    factors[np.triu_indices_from(factors)] = np.nan
    orgqr, ormqr = lapack.get_lapack_funcs(["orgqr", "ormqr"], [factors])
    q, x = orgqr(factors, taus)[0], matrix(kind, 4 * N, 1)
    found = ormqr("L", "N", factors, taus, x, 4 * N)[0]
    assert np.abs(found - np.einsum("ik,kj", q, x)).max() < 4 * N * np.finfo(kind).eps


def unusual(kind):
    """Inputs that stay on the CPU, where the bits are the same."""
    limits = np.finfo(kind)
    for name, change in {
        "NaN": lambda a: a[:, 3].fill(np.nan),
        "Inf": lambda a: a[N - 1, N - 1 :].fill(-np.inf),
        "subnormal": lambda a: a.__imul__(limits.tiny / 64),
        "huge": lambda a: a.__imul__(limits.max / 64),
    }.items():
        a = matrix(kind) + N * np.eye(N, dtype=kind) / 4
        change(a)
        for routine in lapack.get_lapack_funcs(["getrf", "potrf", "geqrf", "trtri"], [a]):
            show(name, *routine(a))
    a = np.full((4, 2), 2 * np.sqrt(limits.max), kind)
    show("no reflections", lapack.get_lapack_funcs("orgqr", [a])(a, np.zeros(2, kind))[0])


def play(scene):
    for kind in np.float32, np.float64, np.complex64, np.complex128:
        scene(kind)


if __name__ == "__main__":
    play(globals()[sys.argv[1]])
