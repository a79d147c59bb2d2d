"""spectra.py SCENE: eigenvalues, SVD and least squares in NumPy and SciPy.

A scene checks its own results, and prints what must be the same without blasmux.
"""

import sys

import numpy as np
from scenes import matrix, play, show
from scipy import linalg
from scipy.linalg import lapack

N = 40


def product(*factors):
    return (
        factors[0] if len(factors) == 1 else np.einsum("ik,kj", factors[0], product(*factors[1:]))
    )


def adjoint(a):
    return a.conj().T


def near(x, y, size=1):
    error = np.abs(x - y).max(initial=0)
    assert error <= 30 * N * np.finfo(x.dtype).eps * size, (error, size)


def orthonormal(q):
    near(product(adjoint(q), q), np.eye(q.shape[1]))


def check_eigh(a, **options):
    values, vectors = linalg.eigh(a, **options)
    near(product(a, vectors), vectors * values, np.abs(a).sum(axis=0).max())
    orthonormal(vectors)
    assert (np.diff(values) >= 0).all()
    return values


def check_svd(a, **options):
    u, values, vh = linalg.svd(a, **options)
    near(product(u[:, : len(values)] * values, vh[: len(values)]), a, values[0])
    orthonormal(u)
    orthonormal(adjoint(vh))
    near(linalg.svdvals(a), values, values[0])
    assert (np.diff(values) <= 0).all() and values[-1] >= 0
    return values


def hermitian(kind):
    a = matrix(kind, N, N)
    return a + adjoint(a)


def ordinary(kind):
    a, tall = hermitian(kind), matrix(kind, 2 * N, N)
    values = check_eigh(a, driver="evd")
    size = np.abs(values).max()
    for driver in "ev", "evr":
        near(check_eigh(a, driver=driver, lower=False), values, size)
    near(check_eigh(a, subset_by_index=(3, 9)), values[3:10], size)
    between = (values[:-1] + values[1:]) / 2
    near(check_eigh(a, subset_by_value=(between[4], between[20])), values[5:21], size)
    near(check_eigh(a, subset_by_value=(-np.inf, between[2])), values[:3], size)
    assert len(check_eigh(a, subset_by_value=(2 * size, np.inf))) == 0
    b = product(adjoint(tall), tall)
    values, vectors = linalg.eigh(a, b)
    near(product(adjoint(vectors), b, vectors), np.eye(N), 10)
    near(product(adjoint(vectors), a, vectors), np.diag(values), 10)
    for driver in "gesdd", "gesvd":
        for is_full in False, True:
            for shaped in tall, tall.T, a:
                check_svd(shaped, full_matrices=is_full, lapack_driver=driver)
    x, squares, rank, _ = linalg.lstsq(tall, tall[::-1, :2])
    residual = product(tall, x) - tall[::-1, :2]
    near(squares, (abs(residual) ** 2).sum(axis=0), N)
    print(rank, [f"{value:.3g}" for value in values[::13]])


def destroyed(kind):
    """SciPy's tests look for this."""
    for find in linalg.eigvalsh, linalg.svdvals, linalg.svd, linalg.eigvals:
        a = np.asfortranarray(hermitian(kind))
        given = a.copy()
        find(a, overwrite_a=True)
        assert (a != given).any(), find


def deficient(kind):
    for rank in 0, 1, 7, N - 1:
        for rows, cols in (N, N), (2 * N, N), (N, 2 * N):
            a = product(matrix(kind, rows, rank), matrix(kind, rank, cols))
            b, rcond = matrix(kind, rows, 2), 2 * N * np.finfo(kind).eps
            x, _, found, _ = linalg.lstsq(a, b, rcond)
            inverse, counted = linalg.pinv(a, return_rank=True)
            assert np.linalg.matrix_rank(a) == found == counted == rank
            assert check_svd(a)[rank] <= 8 * np.finfo(kind).eps * linalg.svdvals(a)[0]
            if rank < N - 1:
                near(x, product(inverse, b), 10 * np.abs(x).max())


def awkward(kind):
    """Kinds of matrix on which users of cuSOLVER have met failures and wrong results."""
    q, column = np.linalg.qr(matrix(kind, N, N))[0], matrix(kind, N, 1)
    graded = column * np.logspace(0, -6, N, dtype=np.finfo(kind).dtype)[:, None]
    steps, eps = np.arange(N), np.finfo(kind).eps
    spectra = 1 + eps * steps, steps // 10, 0.5**steps
    for a in (
        np.zeros((N, N)),
        np.eye(N),
        np.ones((N, N)),
        np.diag(steps % 7 == 0),
        product(graded, adjoint(graded)),
        np.diag(abs(steps - N // 2)) + np.eye(N, k=1) + np.eye(N, k=-1),
        np.exp(-(np.subtract.outer(steps, steps) ** 2) / 400),
        *(product(q * spectrum, adjoint(q)) for spectrum in spectra),
    ):
        a = a.astype(kind)
        a = (a + adjoint(a)) / 2
        values = check_eigh(a, driver="evd")
        near(check_eigh(a, driver="evr"), values, np.abs(values).max())
        near(check_svd(a), np.sort(abs(values))[::-1], np.abs(values).max())


def scaled(kind):
    """The last sizes of each type are left to the CPU."""
    a = hermitian(kind)
    values, singular = linalg.eigvalsh(a), linalg.svdvals(a)
    is_double = np.finfo(kind).bits == 64
    for exponent in (40, 160, 260, 300) if is_double else (6, 20, 26, 34):
        for size in 10.0**exponent, 10.0**-exponent:
            near(check_eigh(a * size, driver="evd") / size, values, singular[0])
            near(
                check_eigh(a * size, subset_by_value=(0, np.inf)) / size,
                values[values > 0],
                singular[0],
            )
            near(check_svd(a * size) / size, singular, singular[0])
            near(
                linalg.lstsq(a * size, a[:, :1])[0] * size, np.eye(N, 1), singular[0] / singular[-1]
            )


def graded(kind):
    """LAPACK finds these small values if the triangle is the one that starts at the large end."""
    tall, steps = matrix(kind, 2 * N, N), np.logspace(0, -8, N, dtype=np.finfo(kind).dtype)
    a = product(adjoint(tall), tall) * steps * steps[:, None]
    for smallest in np.linalg.eigvalsh(a, "L")[0], linalg.eigvalsh(a[::-1, ::-1], lower=False)[0]:
        print(f"{smallest:.2g}")


def graphs(kind):
    """LAPACK's ssterf loses three or more digits on a few in a hundred of these."""
    for seed in range(60 if np.finfo(kind).bits == 32 else 0):
        weights = np.random.default_rng(seed)
        a = np.triu(weights.normal(size=(70, 70)) * (weights.random((70, 70)) < 0.02), 1)
        a = (a + a.T).astype(kind)
        exact = np.linalg.eigh(a.astype(np.complex128))[0]
        near(linalg.eigvalsh(a, lower=False, driver="evd"), exact, abs(exact).max() / 10)


def order_two(kind):
    """LAPACK's closed form gives the same bits with vectors and without, as Octave's tests ask."""
    for seed in range(20):
        a = np.random.default_rng(seed).normal(size=(2, 2)).astype(kind)
        assert (linalg.eigvalsh(a, driver="ev") == linalg.eigh(a, driver="ev")[0]).all(), seed


def unusual(kind):
    """Inputs that stay on the CPU, where the bits are the same."""
    prefix = "he" if np.dtype(kind).kind == "c" else "sy"
    evd, gvd, gesdd = lapack.get_lapack_funcs([prefix + "evd", prefix + "gvd", "gesdd"], dtype=kind)
    a = hermitian(kind)
    show("indefinite", gvd(a, a)[-1])
    show(
        "small values",
        *linalg.svd(np.diag(0.25 ** np.arange(N)).astype(kind), lapack_driver="gesvd"),
    )
    tall = matrix(kind, 5 * N, N // 2)
    tall[:, 4::6] = 0
    show("zero columns", *linalg.lstsq(tall, tall[::-1, 0]))
    a[3, 3] = np.nan
    show("NaN", *evd(a), gesdd(a)[-1])


def check_eig(a, left=False):
    values, *sides = linalg.eig(a, left=left)
    size = np.abs(a).sum(axis=0).max()
    near(product(a, sides[-1]), sides[-1] * values, size)
    if left:
        near(product(adjoint(a), sides[0]), sides[0] * values.conj(), size)
    for vectors in sides:
        near(np.linalg.norm(vectors, axis=0), 1)
        near(abs(np.where(vectors.imag == 0, vectors, 0)).max(axis=0), abs(vectors).max(axis=0))
    return values


def matched(values, others):
    return others[abs(np.subtract.outer(values, others)).argmin(axis=1)]


def general(kind):
    a = matrix(kind, N, N)
    values = check_eig(a, left=True)
    near(matched(values, linalg.eigvals(a)), values, N)
    # Only balancing keeps these.
    steps = (2.0 ** np.linspace(-20, 20, N).round()).astype(kind)
    near(matched(values, linalg.eigvals(a * steps / steps[:, None])), values, N)
    size = 1e200 if np.finfo(kind).bits == 64 else 1e20
    for factor in size, 1 / size:
        near(matched(values, linalg.eigvals(a * factor) / factor), values, N)
    assert (check_eig(np.triu(a)) == a.diagonal()).all()
    for awkward in np.zeros((N, N)), np.eye(N), np.ones((N, N)), np.roll(np.eye(N), 1, 0), [[2]]:
        check_eig(np.array(awkward, kind))


def defective(kind):
    show("Jordan", *linalg.eig((np.eye(N) + np.eye(N, k=1)).astype(kind), left=True))


def one_general(kind):
    show("general", *linalg.eig(matrix(kind, 6 * N, 6 * N)))


play(globals()[sys.argv[1]])
