import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent / "support"))

from harness import Checks, need_backend, run

USER_CACHE = Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache")
KERNEL_CACHE = os.getenv("POCL_CACHE_DIR", USER_CACHE / "pocl/kcache")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: left to `tools/dev test-all`")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Keeps the user's tuning out of the tests, and PoCL's compiled kernels in."""
    monkeypatch.setenv("POCL_CACHE_DIR", str(KERNEL_CACHE))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(params=["opencl", "cuda"])
def device(request):
    need_backend(request.param)
    return request.param


@pytest.fixture
def wheel_python():
    python = os.getenv("WHEEL_PYTHON", "python3")
    maps = run(python, "-c", "import scipy.linalg; print(open('/proc/self/maps').read())").stdout
    if "numpy.libs" not in maps:
        pytest.skip("WHEEL_PYTHON names no Python with pip's NumPy and SciPy")
    return python


results = Checks()


def pytest_runtest_logreport(report):
    """Speaks TAP, for Meson, when pytest's own report is turned off."""
    if os.getenv("SPEAK_TAP") and (report.when == "call" or not report.passed):
        skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        name = report.nodeid.partition("::")[2].replace("#", "")
        results.check(name + skip, not report.failed, report.longreprtext)


def pytest_sessionfinish():
    if results.count:
        results.finish()
