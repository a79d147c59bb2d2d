"""A backend that was built and does not work fails its tests."""

import json
import sys
from pathlib import Path

import pytest
from availability import is_built
from harness import BUILD, run

HERE = Path(__file__).parent
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
KINDS_OF_TEST = {
    "C": [BUILD / "tests/test_matrix"],
    "script": [sys.executable, HERE / "../oracle/suite.py", "opencl"],
    "pytest": [
        *PYTEST,
        f"{HERE.parent}/command/test_solve.py::test_it_solves_on_the_device[opencl-cg]",
    ],
}


def build_of(folder, *plugins):
    """A build folder whose list of targets has only these plugins."""
    (folder / "meson-info").mkdir()
    targets = [{"name": name, "type": "shared module"} for name in plugins]
    (folder / "meson-info/intro-targets.json").write_text(json.dumps(targets))
    (folder / "tools").symlink_to(BUILD / "tools")
    return folder


@pytest.mark.parametrize("kind", KINDS_OF_TEST)
@pytest.mark.parametrize("was_built", [True, False], ids=["built", "not built"])
def test_opencl_without_a_driver_is_skipped_only_if_it_was_not_built(tmp_path, kind, was_built):
    if was_built and not is_built("opencl"):
        pytest.skip("the opencl backend was not built")
    (tmp_path / "vendors").mkdir()
    done = run(
        *KINDS_OF_TEST[kind],
        BLASMUX_BUILD=BUILD if was_built else build_of(tmp_path),
        BLASMUX_BACKEND="opencl",
        OCL_ICD_VENDORS=tmp_path / "vendors",
        OCL_ICD_FILENAMES="",
        SPEAK_TAP="",
    )
    assert done.returncode == was_built, done.stdout
    assert ("opencl does not work" if was_built else "skip") in done.stdout.lower()


@pytest.mark.parametrize(
    ("backend", "problem", "status"),
    [
        ("cuda", "no NVIDIA driver is installed", 0),
        ("cuda", "CUDA driver version is insufficient", 1),
        ("cuda", "the plugin cuda.so is not installed", 1),
        ("opencl", "no NVIDIA driver is installed", 1),
        ("cpu:blis", "libblis.so.4: cannot open shared object file", 1),
    ],
)
def test_only_a_missing_nvidia_driver_excuses_a_built_backend(tmp_path, backend, problem, status):
    build = build_of(tmp_path, "cpu", "cuda", "opencl")
    done = run(
        sys.executable, HERE / "availability.py", "judge", backend, problem, BLASMUX_BUILD=build
    )
    assert (done.returncode, done.stderr) == (status, "")


def test_ci_can_ask_that_backends_were_built(tmp_path):
    ask = [sys.executable, HERE / "availability.py", "built", "opencl"]
    build = build_of(tmp_path, "cpu", "opencl")
    assert run(*ask, BLASMUX_BUILD=build).returncode == 0
    done = run(*ask, "cuda", BLASMUX_BUILD=build)
    assert (done.returncode, done.stderr) == (1, "These backends were not built: cuda\n")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void gone(void); void *bmx_plugin = gone;", "undefined symbol: gone"),
        ("int other;", "undefined symbol: bmx_plugin"),
        ("unsigned bmx_plugin = -1;", "another plugin ABI"),
    ],
)
def test_a_damaged_plugin_is_noticed_without_its_driver(tmp_path, source, message):
    plugin = tmp_path / "cuda.so"
    assert run("cc", "-shared", "-fPIC", "-xc", "-", "-o", plugin, stdin=source).returncode == 0
    done = run(BUILD / "tests/test_plugins", plugin)
    assert done.returncode == 1
    assert message in done.stdout
