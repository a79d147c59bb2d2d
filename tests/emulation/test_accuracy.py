"""Emulated products beside plain ones. Only `cuda` has the tensor cores' own rounding."""

import json
from pathlib import Path

import pytest
from harness import BUILD, COMMAND, need_backend, run

CASES = "dense sparse integers complex_and_transposed not_finite out_of_range one_small_term"


@pytest.fixture
def judge(wheel_python, tmp_path):
    def cases(backend, sides, *names, **variables):
        need_backend(backend)
        words = Path(__file__).with_name("products.py"), backend, tmp_path / "t", *sides, *names
        done = run(wheel_python, *words, PYTHONPATH=BUILD / "python", **variables)
        assert done.returncode == 0, done.stderr

    return cases


@pytest.mark.parametrize("case", [*CASES.split(), "one_term", "structured"])
@pytest.mark.parametrize(
    "backend", ["faulty", pytest.param("opencl", marks=pytest.mark.long), "cuda"]
)
def test_small_products(judge, backend, case):
    judge(backend, (83, 135, 301), case, BLASMUX_PRIVATE_MIN_EMULATED=16)


def test_products_of_the_usual_size(judge):
    need_backend("cuda")
    info = json.loads(run(COMMAND, "info", "--json").stdout)
    if not next(b for b in info["backends"] if b["name"] == "cuda")["devices"][0]["emulates_f32"]:
        pytest.skip("this card does not emulate f32")
    # Smaller host arrays go in tiles that are too small to gain.
    judge("cuda", (6144, 6144, 4100), "integers", "sparse", "out_of_range")
    # Long sums get the widest tiles.
    judge("cuda", (6144, 6144, 9000), "integers")


def test_the_vendors_double_precision(judge):
    judge("cuda", (1100, 1200, 1300), "double", BLASMUX_PRIVATE_MIN_EMULATED=16)
