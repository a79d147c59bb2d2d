"""That `diff` and `run --verify` find planted errors, and raise no false alarm."""

import json
import re
import shlex
from pathlib import Path

import pytest
from harness import BUILD, CLIENT, COMMAND, LAPACK_ROUTINE, read_lines, run

WRONG_BLAS = BUILD / "tests/libwrong_blas.so"
DEBIANS_PYTHON = "/usr/bin/python3"
SCALAR_ROUTINES = {"srotg", "drotg", "crotg", "zrotg", "srotmg", "drotmg"}
SMALL_CASES = ["diff", "faulty", "--size=5", "--cases=16", "--json"]


def scores(done):
    """LAPACK's routines have another bound, and their own tests."""
    found = json.loads(done.stdout)["backends"][0]["routines"]
    names = [name for name in found if not LAPACK_ROUTINE.fullmatch(name)]
    return {name: found[name] for name in names if name not in SCALAR_ROUTINES}


def test_four_bounds_fail_diff_in_every_routine():
    done = run(COMMAND, *SMALL_CASES, FAULTY_ERROR=4)
    assert done.returncode == 1
    assert len(scores(done)) >= 230
    assert [name for name, score in scores(done).items() if not score["failures"]] == ["sdsdot"]
    # Its bound is single precision's, though the backend sums in double.
    done = run(COMMAND, *SMALL_CASES, "--routine=sdsdot", FAULTY_ERROR=4, FAULTY_SINGLE=1)
    assert 2 < scores(done)["sdsdot"]["worst"] < 5


def test_the_suite_uses_the_documented_bound():
    done = run(COMMAND, *SMALL_CASES, "--routine=gemm,trsm,hemv,dot,nrm2,scal", FAULTY_ERROR=4)
    for routine, score in scores(done).items():
        assert 3.5 < score["worst"] < 4.5, routine


def test_four_bounds_fail_verify_in_every_routine():
    done = run(COMMAND, "run", "--verify", "--", COMMAND, *SMALL_CASES, FAULTY_ERROR=4)
    assert set(re.findall(r"verify: (\w+) .*element", done.stderr)) == set(scores(done))


def test_a_write_to_a_guard_fails_diff_and_the_failure_can_be_repeated():
    done = run(COMMAND, "diff", "faulty", "--routine=dgemm,zdotc", FAULTY_TRESPASS=1)
    assert done.returncode == 1
    assert "a guard value" in done.stdout
    command = shlex.split(re.search("blasmux diff .*", done.stdout)[0])
    assert run(COMMAND, *command[1:], FAULTY_TRESPASS=1).returncode == 1
    assert run(COMMAND, *command[1:]).returncode == 0


@pytest.mark.long
def test_verify_is_quiet_over_the_suites_hardest_data():
    words = ["diff", "cpu:reference", "--cases=24", "--seed=3"]
    done = run(COMMAND, "run", "--verify=cpu:openblas", "--", COMMAND, *words)
    assert done.returncode == 0, done.stderr[-3000:]


def test_raw_shows_the_vendors_differences_and_does_not_fail():
    done = run(COMMAND, "diff", "cpu:openblas", "--routine=dsdot,iamax,scal", "--raw", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["failed"]) == (0, 0)
    assert report["differences"]
    assert all(difference["vendor"] for difference in report["differences"])


def test_raw_calls_reach_the_devices_vendor(device):
    done = run(COMMAND, "diff", device, "--routine=dgemm,ddot", "--raw", "--json", "--size=9")
    assert done.returncode == 0
    gemm = json.loads(done.stdout)["backends"][0]["vendor"]["dgemm"]
    assert gemm["runs"] > 2 * gemm["failures"]


def test_diff_fails_when_a_named_backend_cannot_run():
    done = run(COMMAND, "diff", "cpu", "cuda:99", "--routine=dscal")
    assert done.returncode == 1
    assert "cannot run: cuda:99" in done.stdout


def test_verify_names_a_library_that_is_slightly_wrong(device):
    words = ["--backend", f"cpu:{WRONG_BLAS}", f"--verify={device}", "--", CLIENT, 30, 2]
    done = run(COMMAND, "run", *words)
    assert done.returncode == 1
    assert re.search(r"dgemm .*m=30.* element \(1, 0\) .* 67.500000\d+ .* but 67.5 on", done.stderr)
    assert "2 calls compared, 0 skipped, 2 differed" in done.stderr


def test_verify_fails_when_nothing_was_compared():
    done = run(COMMAND, "run", "--backend=cpu", "--verify", "--", CLIENT, 8, 3)
    assert done.returncode == 1
    assert "0 calls compared, 3 skipped" in done.stderr


@pytest.mark.parametrize("variables", [{}, {"BLASMUX_VERIFY": ""}, {"BLASMUX_VERIFY": " "}])
def test_verify_can_sample(variables):
    words = "--backend=faulty", "--verify-every=4", "--", CLIENT, 8, 10
    done = run(COMMAND, "run", *words, **variables)
    assert done.returncode == 0
    assert "3 calls compared, 7 skipped, 0 differed" in done.stderr


def test_a_blank_variable_asks_for_no_verification():
    done = run(COMMAND, "run", "--", CLIENT, 8, 3, BLASMUX_VERIFY=" ")
    assert (done.returncode, done.stderr) == (0, "")


def test_pips_numpy_and_scipy_run_on_the_device(device, wheel_python, tmp_path):
    script = Path(__file__).parents[1] / "fixtures/products.py"
    words = ["--backend", device, "--verify", "--", wheel_python, script]
    done = run(COMMAND, "run", *words, BLASMUX_STRICT=1, BLASMUX_TRACE=tmp_path / "t")
    assert done.returncode == 0, done.stderr
    lines = read_lines(tmp_path / "t")
    assert {line["backend"] for line in lines} == {device}
    wanted = {"sgemm", "dgemm", "zgemm", "dsyrk", "dgemv", "ddot", "dtrsm", "dtrmm"}
    assert wanted <= {line["routine"] for line in lines}


def test_calls_that_stay_on_the_cpu_keep_the_wheels_library(wheel_python):
    script = (
        "import numpy; a = numpy.ones((300, 300)); a @ a; print(open('/proc/self/maps').read())"
    )
    done = run(COMMAND, "run", "--profile", "--", wheel_python, "-c", script)
    assert re.search(r"dgemm +cpu:0 +1 ", done.stderr)
    assert all(".libs/" in line for line in re.findall(r".*/lib\w*openblas.*", done.stdout))


@pytest.mark.long
def test_verify_is_quiet_over_debians_numpy_and_scipy_tests(device, tmp_path):
    if run(DEBIANS_PYTHON, "-c", "import hypothesis, pytest, scipy").returncode != 0:
        pytest.skip("Debian's NumPy, SciPy and their test tools are not installed")
    modules = ["scipy.linalg.tests.test_blas", "scipy.linalg.tests.test_fblas"]
    core = (
        "numpy.core"
        if run(DEBIANS_PYTHON, "-c", "import numpy._core.tests").returncode
        else "numpy._core"
    )
    modules += [
        f"{core}.tests.test_multiarray::{name}" for name in ("TestDot", "TestMatmul", "TestVdot")
    ]
    tests = [
        DEBIANS_PYTHON,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-m",
        "not slow",
        "--pyargs",
    ]
    words = ["--backend", device, "--verify", "--", *tests, *modules]
    done = run(COMMAND, "run", *words, cwd=tmp_path, BLASMUX_STRICT=1)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert int(re.search(r"(\d+) calls compared", done.stderr)[1]) > 1000
