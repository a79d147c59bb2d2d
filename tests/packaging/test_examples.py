"""Each example gives its answer."""

import importlib.util
import shutil
from pathlib import Path

import pytest
from harness import BUILD, read_lines, run

EXAMPLES = BUILD / "examples"


@pytest.mark.parametrize("name", ["first", "fortran"])
def test_a_standard_program_runs_on_the_device(device, name, tmp_path):
    if name == "fortran" and not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    trace = tmp_path / "trace"
    done = run(EXAMPLES / name, BLASMUX_BACKEND=device, BLASMUX_STRICT=1, BLASMUX_TRACE=trace)
    assert done.stdout == "19 22\n43 50\n"
    assert [(line["routine"], line["backend"]) for line in read_lines(trace)] == [("dgemm", device)]


def test_the_chain_agrees_with_the_cpu(device):
    done = run(EXAMPLES / "chain", 64)
    assert done.returncode == 0
    assert f"{device}:" in done.stdout


def test_qr_is_within_lapacks_bounds_and_downloads_nothing_before_its_end(device):
    for backend in "cpu", device:
        done = run(EXAMPLES / "qr", BLASMUX_BACKEND=backend)
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout.startswith(f"on {backend}:")
        assert "with 0 bytes downloaded" in done.stdout


def test_factors_stay_on_the_device(device):
    done = run(EXAMPLES / "factor", BLASMUX_BACKEND=device)
    assert done.stdout.startswith(f"on {device}:")
    assert done.stdout.endswith(
        "with 0 bytes downloaded during the steps\nfound 6.137744e-05, exact 6.137744e-05\n"
    )


def test_a_programs_own_kernel_shares_a_mat(device):
    assert run(EXAMPLES / f"own_{device}").stdout == "10 21 32 43\n"


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_a_cupy_array_is_multiplied_in_place(device):
    if not importlib.util.find_spec("cupy"):
        pytest.skip("CuPy is not installed")
    done = run(Path(__file__).parents[2] / "examples/on_cupy.py", BUILD / "libblasmux.so")
    assert done.stdout == "largest error 0.0, with 0 bytes moved\n", done.stderr
