"""LAPACK in diff, bench, --verify and the router."""

import json
import signal

import pytest
from harness import COMMAND, need_backend, read_lines, run

ROUTINES = (
    "getrf getrs gesv getri potrf potrs posv potri trtrs trtri geqrf orgqr ormqr gels gecon pocon"
)
SPECTRAL = "syev syevd syevr sygvd gesdd gesvd gelsd"
SOLVER = """
import sys, numpy as np
a = np.random.default_rng(1).standard_normal(2 * [int(sys.argv[1])])
for _ in range(int(sys.argv[2])):
    x = np.linalg.solve(a, a[:, 0])
print(abs(x[0] - 1) < 1e-9)
"""


@pytest.mark.parametrize(("routines", "error"), [(ROUTINES, 1e16), (SPECTRAL, 1e3)])
def test_diff_finds_planted_errors_in_every_routine(routines, error):
    words = "diff", "faulty", "--type=dc", "--json", "--routine", routines.replace(" ", ",")
    report = json.loads(run(COMMAND, *words, "--size=9", "--cases=8", FAULTY_ERROR=error).stdout)
    scores = report["backends"][0]["routines"]
    assert len(scores) == 2 * len(routines.split())
    assert [name for name, score in scores.items() if not score["failures"]] == []


def test_diff_takes_a_complex_routines_name_without_its_type():
    report = json.loads(run(COMMAND, "diff", "cpu", "--routine=heev", "--cases=2", "--json").stdout)
    assert set(report["backends"][0]["routines"]) == {"cheev", "zheev"}


def test_diff_skips_geev_where_no_vendor_has_it():
    words = COMMAND, "diff", "faulty", "--routine=geev"
    assert run(*words).stdout.count("skipped") == 4
    assert run(*words, FAULTY_LAPACK=1).stdout.endswith(" passed, 0 failed\n")


@pytest.mark.parametrize("error", [0, 1e5])
def test_verify_judges_by_residual(wheel_python, error):
    script = "from scipy.linalg import lapack; lapack.dpotrf([[4, 1], [1, 3]]); print(0)"
    words = "run", "--backend=faulty", "--verify", wheel_python, "-c", script
    done = run(COMMAND, *words, FAULTY_ERROR=error, BLASMUX_PRIVATE_ONLY_LAPACK=1)
    assert f"1 calls compared, 0 skipped, {int(error > 0)} differed" in done.stderr
    assert ("dpotrf uplo=U n=2 lda=2: the residual on faulty:0" in done.stderr) == (error > 0)


@pytest.mark.parametrize("backend", ["cuda", pytest.param("opencl", marks=pytest.mark.long)])
def test_a_matrix_ten_times_the_devices_memory(backend):
    need_backend(backend)
    words = "diff", backend, "--routine=dgetrf,dpotrf,dgeqrf", "--size=1150", "--case=0"
    done = run(COMMAND, *words, BLASMUX_DEVICE_MEMORY="1M")
    assert done.stdout.endswith("\n6 passed, 0 failed\n"), done.stdout


def test_a_lost_device_gives_the_answer_or_under_strict_an_error(wheel_python):
    words = COMMAND, "run", "--backend=faulty", wheel_python, "-c", SOLVER, 400, 1
    faults = {"FAULTY_FAIL_LAUNCH": 40, "FAULTY_LOSE": 1, "BLASMUX_PRIVATE_ONLY_LAPACK": 1}
    for cap in "", "1M":
        variables = faults | {"BLASMUX_DEVICE_MEMORY": cap, "BLASMUX_PRIVATE_LAPACK_BLOCK": 16}
        done = run(*words, **variables)
        assert (done.stdout, done.stderr.count("\n")) == ("True\n", 1)
        strict = run(*words, BLASMUX_STRICT=1, **variables)
        assert strict.returncode == 128 + signal.SIGABRT
        assert "a planted loss" in strict.stderr


@pytest.mark.parametrize("mode", ["roundtrip", "resident"])
def test_bench_beside_the_cpus_lapack(mode):
    words = "bench", "zgels", "--backend=faulty", "-m", 50, "--size=20", "--nrhs=3", "--json"
    ours, theirs = json.loads(run(COMMAND, *words, "--mode", mode).stdout)["results"]
    assert (ours["check"], theirs["check"], theirs["contestant"]) == ("ok", "ok", "liblapack.so.3")
    assert (ours["m"], ours["n"], ours["k"]) == (50, 20, 3)
    assert run(COMMAND, *words, "--mode", mode, FAULTY_ERROR=1e6).returncode == 1


def test_the_router_tries_a_device_and_leaves_it_if_it_disappoints(wheel_python, tmp_path):
    """The device's claims beat OpenBLAS's oldest kernels on one thread, on any machine."""
    words = "run", "--backend=cpu,faulty", "--trace", tmp_path / "t", wheel_python, "-c", SOLVER
    slow = {"OPENBLAS_CORETYPE": "Prescott", "OPENBLAS_NUM_THREADS": 1}
    done = run(COMMAND, *words, 600, 200, **slow)
    assert (done.stdout, done.stderr) == ("True\n", "")
    places = [line["backend"] for line in read_lines(tmp_path / "t") if line["routine"] == "dgesv"]
    assert places[0] == "cpu" and 0 < places.count("faulty") < 10
