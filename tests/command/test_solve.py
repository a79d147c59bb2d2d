"""blasmux solve, and the sparse benchmarks."""

import json
import os
import re
from xml.etree import ElementTree

import numpy
import pytest
import scipy.io
import scipy.sparse
from harness import COMMAND, REFERENCES, read_lines, run

BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture
def folder(tmp_path):
    matrix = scipy.sparse.diags([-1, 2.1, -1], [-1, 0, 1], (60, 60))
    scipy.io.mmwrite(tmp_path / "A.mtx", matrix, symmetry="symmetric")
    return tmp_path


def solve(folder, *words, **variables):
    return run(COMMAND, "solve", *words, cwd=folder, **variables)


def residual(folder, b):
    a, x = (scipy.io.mmread(folder / name) for name in ("A.mtx", "x.mtx"))
    return numpy.linalg.norm(b - a @ x.ravel()) / numpy.linalg.norm(b)


@pytest.mark.parametrize("method", ["cg", "bicgstab"])
def test_it_solves_on_the_device(folder, device, method):
    words = ["A.mtx", "--method", method, "--tol=1e-9", "--json", "-o", "x.mtx"]
    done = solve(folder, *words, BLASMUX_BACKEND=device, BLASMUX_TRACE="trace")
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr, report["converged"]) == (0, "", True)
    assert report["backend"].startswith(device)
    assert residual(folder, numpy.ones(60)) <= 1e-9
    calls = read_lines(folder / "trace")
    assert {call["backend"] for call in calls} == {device}
    assert sum(call["routine"] == "dcsrmv" for call in calls) > report["iterations"]


def test_a_complex_b_makes_the_solve_complex(folder):
    b = numpy.arange(60) * (1 + 2j)
    scipy.io.mmwrite(folder / "b.mtx", b.reshape(60, 1))
    done = solve(folder, "A.mtx", "b.mtx", "-o", "x.mtx")
    assert "complex" in done.stdout
    assert residual(folder, b) <= 1e-6


@pytest.mark.parametrize("method", ["cg", "bicgstab"])
@pytest.mark.parametrize("scale", [1e-300, 1e-170, 1e170, 1e300])
def test_the_scale_of_a_does_not_matter(folder, method, scale):
    words = ["A.mtx", "--method", method, "--precond=none", "--json", "-o", "x.mtx"]
    plain = json.loads(solve(folder, *words).stdout)["iterations"]
    scipy.io.mmwrite(folder / "A.mtx", scipy.io.mmread(folder / "A.mtx") * scale)
    done = solve(folder, *words)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["iterations"] <= 1.2 * plain
    assert residual(folder, numpy.ones(60)) <= 1e-6


def test_no_convergence_fails_and_spares_an_earlier_output(folder):
    (folder / "x.mtx").write_text("earlier")
    done = solve(folder, "A.mtx", "--max-iter=2", "-o", "x.mtx", "--verbose")
    assert done.returncode == 1
    assert "out of iterations" in done.stdout
    assert "iteration 2: relative residual" in done.stderr
    assert "x.mtx was not written" in done.stderr
    assert (folder / "x.mtx").read_text() == "earlier"
    assert sorted(path.name for path in folder.iterdir()) == ["A.mtx", "x.mtx"]


def test_a_dash_is_a_standard_stream_that_holds_its_file_alone(folder):
    assert solve(folder, "A.mtx", "-o", "x.mtx", "--plot", "p.svg").returncode == 0
    x, plot, a = ((folder / name).read_text() for name in ("x.mtx", "p.svg", "A.mtx"))
    done = solve(folder, "-", "-o", "-", "--plot", "q.svg", "--json", stdin=a)
    assert (done.returncode, done.stdout) == (0, x)
    assert json.loads(done.stderr)["converged"]
    done = solve(folder, "A.mtx", "--plot", "-")
    assert (done.returncode, done.stdout) == (0, plot)
    assert "converged" in done.stderr
    done = solve(folder, "A.mtx", "-o", "-", "--max-iter=1")
    assert (done.returncode, done.stdout) == (1, "")
    assert not (folder / "-").exists()


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("A.mtx -o - >&-", "standard output: it is closed"),
        ("A.mtx -o - >/dev/full", "No space left"),
        ("A.mtx --plot - >/dev/full", "No space left"),
        ("A.mtx -o - >>A.mtx", "standard output is an input"),
        ("- -o A.mtx <A.mtx", "A.mtx is an input"),
        ("A.mtx -o - --plot -", "both name standard output"),
        ("- - <A.mtx", "cannot both come from standard input"),
    ],
)
def test_a_standard_stream_that_will_not_do_is_refused(folder, rest, message):
    done = run("sh", "-c", f'"$0" solve {rest}', COMMAND, cwd=folder)
    assert done.returncode == 2
    assert message in done.stderr


def tridiagonal(*diagonals):
    return scipy.sparse.diags(diagonals, [-1, 0, 1], (60, 60))


@pytest.mark.parametrize(
    ("matrix", "words", "outcome", "advice"),
    [
        (tridiagonal(-2, 2.1, 1), [], "out of iterations", "It diverged.*is not symmetric"),
        (
            scipy.sparse.diags(numpy.arange(60.0)),
            ["--precond=none", "--max-iter=40"],
            "out of iterations",
            "It diverged.*may be singular",
        ),
        (
            tridiagonal(-3, 1, 0.1),
            ["--method=bicgstab", "--max-iter=9"],
            "out of iterations",
            "diverg",
        ),
        (tridiagonal(-1, 2, -1), ["--max-iter=3"], "out of iterations", "Try a larger --max-iter"),
        (tridiagonal(0, 1e-310, 0), [], "not finite", "The iterates overflowed"),
        (tridiagonal(numpy.nan, 2, -1), [], "not finite", "A has an Inf or NaN"),
    ],
    ids=["not symmetric", "singular", "bicgstab", "rising at first", "overflow", "NaN"],
)
def test_a_failure_says_whether_it_diverged(folder, matrix, words, outcome, advice):
    scipy.io.mmwrite(folder / "A.mtx", matrix)
    done = solve(folder, "A.mtx", "--json", *words)
    report = json.loads(done.stdout)
    assert (done.returncode, report["outcome"]) == (1, outcome)
    assert report["relative_residual"] >= 1
    assert re.search(advice, done.stderr), done.stderr
    assert ("--max-iter" in done.stderr) == ("--max-iter" in advice)


def test_a_files_name_stays_text_in_the_plot_and_the_json(folder):
    name = 'a<b>&"c".mtx'
    (folder / "A.mtx").rename(folder / name)
    report = json.loads(solve(folder, name, "--plot=p.svg", "--json").stdout)
    assert report["matrix"] == name
    image = ElementTree.parse(folder / "p.svg").getroot()
    assert image.find("{*}text").text.endswith(name)
    assert len(image.find("{*}polyline").get("points").split()) == report["iterations"] + 1


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("größe 行列 𝔸\t\r.mtx".encode(), "größe 行列 𝔸\t\r.mtx"),
        (b"latin\xe9 cut\xe8\xa1", "latin? cut??"),
        (
            b"long\xc0\xaf surrogate\xed\xa0\x80 past\xf4\x90\x80\x80",
            "long?? surrogate??? past????",
        ),
        ("\x01\x1b\ufffe\uffff]]>".encode(), "????]]>"),
    ],
    ids=["UTF-8", "not UTF-8", "not Unicode", "not XML"],
)
def test_any_name_gives_valid_xml_and_json(folder, name, shown):
    (folder / "A.mtx").rename(folder / os.fsdecode(name))
    done = run(
        "sh",
        "-c",
        '"$0" solve "$1" --plot=p.svg --json >report',
        COMMAND,
        os.fsdecode(name),
        cwd=folder,
        LC_ALL="C",
    )
    assert done.returncode == 0
    title = ElementTree.parse(folder / "p.svg").find("{*}text").text
    assert title == "relative residual of " + shown.replace("?", "\ufffd")
    assert json.loads((folder / "report").read_bytes().decode())["rows"] == 60


def test_the_plot_of_bench_keeps_its_peers_name(tmp_path):
    peer = tmp_path / "référence.so"
    peer.symlink_to(REFERENCES[0])
    words = ["ddot", "--size=8", "--repeat=1", "--backend=cpu", "--peer", peer, "--format=svg"]
    image = ElementTree.fromstring(run(COMMAND, "bench", *words).stdout)
    assert any(text.endswith(peer.name) for text in image.itertext())


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("2 2 2\n1 1 1\n1 2 1\n", ["M.mtx"], "0 on its diagonal in row 2"),
        ("2 3 1\n1 1 1\n", ["M.mtx"], "M.mtx is 2 x 3, but must be square"),
        ("2 2 1\n1 1 1,5\n", ["M.mtx"], "M.mtx:3:"),
        ("2 1 0\n", ["A.mtx", "M.mtx"], "must be a vector of 60 elements"),
        ("9 9 1000000000000\n", ["M.mtx"], "M.mtx:2:"),
        ("", ["none.mtx"], "none.mtx"),
        ("", ["A.mtx", "--tol=1,5e-3"], "--tol is"),
        ("", ["A.mtx", "--method=gmres"], "cg, bicgstab"),
        ("", ["A.mtx", "-o", "./A.mtx"], "is an input"),
        ("", ["A.mtx", "-o", "missing/x.mtx"], "cannot write missing/x.mtx"),
        ("", ["A.mtx", "-o", "x", "--plot", "./x"], "both name"),
        ("", [], "name A's file"),
    ],
)
def test_bad_input_names_its_cause(folder, text, words, message):
    (folder / "M.mtx").write_text(BANNER + text)
    done = solve(folder, *words)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("rows", "words", "vectors"),
    [
        (700_000_000, [], 8),
        (30_000_000, [], 8),
        (30_000_000, ["--method=bicgstab"], 10),
        (30_000_000, ["--precond=none"], 6),
        (30_000_000, ["complex.mtx"], 16),
    ],
)
def test_a_system_too_large_for_memory_is_refused_at_its_header(folder, rows, words, vectors):
    """The limit leaves room for 30 million rows of the matrix, but not of the vectors."""
    (folder / "M.mtx").write_text(f"{BANNER}{rows} {rows} 1\n1 1 1\n")
    (folder / "complex.mtx").write_text(BANNER.replace("real", "complex") + f"{rows} 1 0\n")
    limited = ["prlimit", f"--data={2**30}", COMMAND, "solve", "--backend=cpu", "M.mtx", *words]
    done = run(*limited, cwd=folder, OPENBLAS_NUM_THREADS=1)
    assert done.returncode == 2
    assert f"M.mtx:2: a solve of {rows} rows does not fit in memory" in done.stderr
    assert f"it needs {rows * (8 * vectors + 4) / 2**30:.3g} GiB" in done.stderr


@pytest.mark.parametrize("routine", ["dense2csr", "spmv", "spmm", "spgemm", "cg", "bicgstab"])
def test_bench_times_and_checks_a_file_and_a_generated_matrix(folder, device, routine):
    for matrix in ["A.mtx"], ["--size=343"]:
        words = [COMMAND, "bench", routine, *matrix, "--repeat=1", "--json", "--peer=cpu"]
        done = run(*words, "--backend", device, cwd=folder)
        ours, peer = json.loads(done.stdout)["results"]
        assert (ours["check"], peer["check"]) == ("ok", "ok")
        assert ours["device_seconds"] > 0


@pytest.mark.parametrize("routine", ["dense2csr", "spmv", "spgemm"])
def test_bench_finds_a_planted_error(routine):
    done = run(COMMAND, "bench", routine, "--size=64", "--backend=faulty", FAULTY_ERROR=4)
    assert done.returncode == 1
    assert "is wrong" in done.stderr
