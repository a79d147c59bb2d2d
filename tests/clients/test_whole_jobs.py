"""tools/jobs/compare.py, on small sizes. Its times are not judged."""

from pathlib import Path

import pytest
from harness import BUILD, COMMAND, read_lines, run

SCRIPT = Path(__file__).parents[2] / "tools/jobs/compare.py"


@pytest.fixture
def compare(wheel_python):
    if run(wheel_python, "-c", "import sklearn").returncode != 0:
        pytest.skip("WHEEL_PYTHON has no scikit-learn")

    def rows(*words, **variables):
        options = "--command", COMMAND, "--scale=0.02", "--turns=1"
        done = run(wheel_python, "-B", SCRIPT, *options, *words, **variables)
        cells = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[2:]]
        return done.returncode, {name: others for name, *others in cells}

    return rows


def test_the_table(compare):
    status, rows = compare("matmul", "solve", "--keep")
    assert (status, list(rows)) == (0, ["matmul", "solve", "geometric mean", "worst"])
    for places in (0, 1, 2), (0, 3, 4), (6, 7, 8):
        alone, under, ratio = (float(rows["solve"][at]) for at in places)
        assert ratio == pytest.approx(alone / under, rel=0.02, abs=0.01)


def test_the_side_under_install_goes_through_blasmux(compare, tmp_path):
    bare = tmp_path / "bare"
    bare.write_text('#!/bin/sh\nshift 2\nexec "$@"\n')
    bare.chmod(0o755)
    variables = {"PYTHONPATH": BUILD / "python", "BLASMUX_TRACE": tmp_path / "t"}
    status, rows = compare("--only=warm", "--install", "--command", bare, "matmul", **variables)
    assert (status, len(rows["matmul"])) == (0, 6)
    assert "dgemm" in {line["routine"] for line in read_lines(tmp_path / "t")}


def test_a_wrong_answer_fails_its_job_alone(compare):
    faults = {"BLASMUX_BACKEND": "faulty", "FAULTY_ERROR": 4, "FAULTY_SINGLE": 1}
    status, rows = compare("--only=cold", "script", "similarity", **faults)
    assert status == 1
    assert rows["script"][0].startswith("FAILED: the answers differ")
    assert float(rows["similarity"][2]) > 0


@pytest.mark.long
def test_every_job_gives_the_same_answer(compare):
    status, rows = compare("--only=cold")
    assert status == 0, rows
    assert len(rows) >= 22
