"""pip's NumPy and SciPy, whose LAPACK is private."""

from pathlib import Path

import pytest
from harness import COMMAND, LAPACK_ROUTINE, need_backend, read_lines, run

SCRIPT = Path(__file__).with_name("scenes.py")
pytestmark = pytest.mark.parametrize(
    "backend", ["faulty", "cuda", pytest.param("opencl", marks=pytest.mark.long)]
)


@pytest.fixture
def scene(wheel_python, backend, tmp_path):
    """Gives the output under blasmux, and LAPACK's lines of the trace."""
    need_backend(backend)

    def outcome(name, *options):
        words = "run", "--backend", backend, "--strict", "--trace", tmp_path / "t", *options
        done = run(COMMAND, *words, wheel_python, SCRIPT, name, BLASMUX_PRIVATE_LAPACK_BLOCK=16)
        assert done.returncode == 0, done.stderr
        lines = read_lines(tmp_path / "t")
        return done.stdout, [line for line in lines if LAPACK_ROUTINE.fullmatch(line["routine"])]

    return outcome


def test_ordinary_calls_run_on_the_device_and_pass_verify(scene, backend):
    _, lines = scene("ordinary", "--verify")
    assert {line["backend"] for line in lines} == {backend}
    wanted = {"dgesv", "zgesv", "sgetrf", "cgetri", "dpotrf", "spotrs", "ctrtrs", "zungqr"}
    assert wanted <= {line["routine"] for line in lines}
    cholesky = next(line for line in lines if line["routine"] == "dpotrf")
    assert cholesky["n"] == 70 and cholesky["uploaded"] > 0


def test_lapacks_conventions(scene, wheel_python, backend):
    output, lines = scene("conventions")
    alone = run(wheel_python, SCRIPT, "conventions").stdout

    # OpenBLAS multiplies by the reciprocal of a subnormal pivot, unlike the reference.
    def others(text):
        return [line for line in text.splitlines() if "subnormal" not in line]

    assert others(output) == others(alone)
    assert output.count("a subnormal column 0 True") == 4
    elsewhere = [line["routine"][1:] for line in lines if line["backend"] != backend]
    assert elsewhere == 4 * ["gecon"]


def test_input_that_is_not_finite_or_badly_scaled_gets_what_it_got_before(scene, wheel_python):
    output, lines = scene("unusual")
    assert output == run(wheel_python, SCRIPT, "unusual").stdout != ""
    assert {line["reason"] for line in lines} == {"its input is not finite, or is badly scaled"}
