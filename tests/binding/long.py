"""The checks of bindings that need a large download. docs/testing.md lists them."""

import os
from pathlib import Path

import pytest
from harness import run
from linking import CONVENTIONS, products_in, program, same_as_alone

WAYS = [f"call:-:{way}" for way in ("functions", "products", "looked_up", "cblas_products")]


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
@pytest.mark.parametrize(
    ("interface", "conventions", "layer"),
    [
        ("intel_lp64", "intel", ""),
        ("intel_ilp64", "intel ilp64", ""),
        ("gf_ilp64", "ilp64", ""),
        ("rt", "intel", "LP64"),
        ("rt", "ilp64", "GNU,ILP64"),
    ],
)
def test_mkl(interface, conventions, layer, device, tmp_path):
    folder = Path(os.getenv("MKL_LIBRARIES", "/nonexistent"))
    parts = [interface] if layer else [interface, "sequential", "core"]
    files = [file for part in parts for file in folder.glob(f"libmkl_{part}.so.?")]
    if len(files) != len(parts):
        pytest.skip("MKL_LIBRARIES names no folder with MKL, such as pip's mkl package has")
    flags = *CONVENTIONS[conventions], "-DWITH_CBLAS", f"-Wl,-rpath,{folder}"
    words = program(tmp_path, *flags, *files), *WAYS
    layers = {"MKL_INTERFACE_LAYER": layer, "MKL_THREADING_LAYER": "SEQUENTIAL"}
    assert "zdotc 70-8i" in run(*words, **layers).stdout
    same_as_alone(*words, **layers)
    same_as_alone(*words, trace="/dev/null", **layers)
    same_as_alone(*words, backend=device, trace=tmp_path / "t", **layers)
    assert products_in(tmp_path / "t") == 9 * [device]
