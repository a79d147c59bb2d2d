"""What `run --keep` sends, tells and gives up."""

import pytest
from harness import BUILD, COMMAND, need_backend, read_lines, run

N = 1100
MATRIX = 8 * N * N
START = f"""
import numpy as np
from scipy import linalg
random = np.random.default_rng(1)
a, x = random.integers(9, size=({N}, {N})).astype(float), np.ones({N})
def multiply(m): assert (m @ x[: m.shape[1]] == m.sum(axis=1)).all()
"""


@pytest.fixture(params=["faulty", "cuda"])
def traced(request, wheel_python, tmp_path):
    """Gives stderr and the trace."""
    need_backend(request.param)

    def outcome(script, *options, **variables):
        words = "run", "--backend", request.param, "--strict", "--trace", tmp_path / "t", *options
        done = run(COMMAND, *words, wheel_python, "-c", START + script, **variables)
        assert done.returncode == 0, done.stderr
        return done.stderr, [
            line for line in read_lines(tmp_path / "t") if line["routine"] != "sdot"
        ]

    return outcome


def test_a_hundred_products_send_the_matrix_once(traced, tmp_path):
    profile = tmp_path / "p"
    errors, lines = traced("for _ in range(100): multiply(a)", "--keep", f"--profile={profile}")
    assert sum(line["uploaded"] for line in lines) == MATRIX + 100 * 8 * N
    assert [line.get("spared") for line in lines] == [None, *[MATRIX] * 99]
    assert read_lines(profile)[0]["bytes_spared"] == 99 * MATRIX
    assert f"{99 * MATRIX} bytes were kept" in errors


def test_it_is_off_by_default(traced):
    _, lines = traced("for _ in range(3): multiply(a)")
    assert [line["uploaded"] > MATRIX for line in lines] == [True] * 3


def test_a_block_and_a_transpose(traced):
    _, lines = traced("for m in a, a.T, a[5:-3, 7:]: multiply(m)", BLASMUX_KEEP=1)
    assert [line["uploaded"] > 8 * N for line in lines] == [True, False, False]


@pytest.mark.parametrize("is_transposed", [0, 1])
def test_a_vector_that_a_band_reached_only_in_part(traced, is_transposed):
    script = f"""
n = 1 << 21
band, x = np.ones((3, n), order="F"), np.ones(n)
for length in n // 4, n // 4, n:
    m, k = (n, length) if {is_transposed} else (length, n)
    y = linalg.blas.dgbmv(m, k, 1, 1, 1, band[:, :k], x, y=np.zeros(n), trans={is_transposed})
    assert (y[1 : length - 1] == 3).all()
"""
    _, lines = traced(script, "--keep")
    assert len(lines) == 3


def test_factors_stay_for_their_solves(traced):
    script = """
a[np.diag_indices(len(a))] = 1e4
factors = linalg.lu_factor(a)
for _ in range(2): assert np.allclose(linalg.lu_solve(factors, a.sum(axis=1)), 1)
"""
    _, lines = traced(script, "--keep")
    assert [line.get("spared") for line in lines] == [None, MATRIX, MATRIX]


def test_factors_that_are_freed_after_one_solve_stay_each_time(traced):
    script = """
a[np.diag_indices(len(a))] = 1e4
for _ in range(8): assert np.allclose(linalg.lu_solve(linalg.lu_factor(a), a.sum(axis=1)), 1)
"""
    _, lines = traced(script, "--keep", MALLOC_MMAP_THRESHOLD_=1 << 20)
    assert [line.get("spared") for line in lines] == [None, MATRIX] * 8


def test_a_result_that_the_next_call_reads(traced):
    script = """
c = np.empty_like(a)
for step in range(3):
    np.matmul(a[:, :2] + step, a[:2], out=c)
    multiply(c)
"""
    _, lines = traced(script, "--keep")
    assert [line.get("spared") for line in lines if line["routine"] == "dgemv"][-1] == MATRIX


@pytest.mark.parametrize(
    ("use", "most"),
    [
        pytest.param("multiply(a)", 3, id="an input"),
        pytest.param(
            "np.matmul(thin, thin.T.copy(), out=a); multiply(a)", 4, id="a result, read once"
        ),
        pytest.param("for _ in range(80 if step == 25 else 1): multiply(a)", 5, id="at rest once"),
    ],
)
def test_a_matrix_that_keeps_changing_is_let_be(traced, use, most):
    """Each write to a protected page is a fault. It is let be for 4 calls, then 16, 64 and 256."""
    script = f"""
import resource, sys
def faults(): return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
thin, slow = a[:, :2].copy(), 0
for step in range(60):
    {use}
    before = faults()
    a += 1
    slow += faults() - before > 100
print(slow, file=sys.stderr)
"""
    assert 1 <= int(traced(script, "--keep")[0].splitlines()[0]) <= most


def test_copies_make_way_under_a_cap(traced):
    script = """
others = [a + step for step in range(4)]
for m in 2 * others:
    for _ in range(3): multiply(m)
"""
    _, lines = traced(script, "--keep", BLASMUX_DEVICE_MEMORY="24M")
    assert [line.get("spared") for line in lines[2::3]] == [MATRIX] * 8


@pytest.mark.parametrize(
    ("scene", "notice"),
    [("own", "the program uses userfaultfd itself"), ("forbidden", "needs userfaultfd")],
)
def test_where_it_cannot_watch_it_says_so_once(scene, notice):
    done = run(BUILD / "tests/keep/neighbour", scene, BLASMUX_BACKEND="faulty", BLASMUX_KEEP=1)
    assert (done.returncode, done.stdout) == (0, "000123")
    assert notice in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("options", [[], ["--keep"]])
def test_the_router_tries_a_device_only_if_the_matrix_can_stay(wheel_python, tmp_path, options):
    """The device claims a link far slower than the host's memory. A young process starts none."""
    words = "run", "--backend=cpu,faulty", "--trace", tmp_path / "t", *options, wheel_python
    script = START + "import time; time.sleep(0.5)\nfor _ in range(3000): a @ x"
    assert run(COMMAND, *words, "-c", script, FAULTY_LINK=1e9).returncode == 0
    spared = [
        line.get("spared") for line in read_lines(tmp_path / "t") if line["backend"] == "faulty"
    ]
    assert (MATRIX in spared) if options else spared == []
