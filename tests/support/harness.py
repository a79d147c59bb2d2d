"""What the test scripts share. They speak TAP, as cmocka does."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from availability import BUILD, excuse, judge

COMMAND = BUILD / "tools/blasmux"
CLIENT = BUILD / "tests/client"
SYSTEM_LIBRARIES = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
NETLIB = Path(os.getenv("NETLIB_TESTS", SYSTEM_LIBRARIES / "blas"))
REFERENCES = NETLIB / "libblas.so.3", NETLIB.parent / "lapack/liblapack.so.3"
LAPACK_ROUTINE = re.compile(
    ".(ge(tr.|svd?|con|qrf|lsd?|sdd|ev)|po(tr.|sv|con)|trtr.|(or|un)[gm]qr|(sy|he)(ev[dr]?|gvd))"
)
KEEPING = {"BLASMUX_KEEP": "1", "BLASMUX_PRIVATE_MIN_KEPT": "1"} if os.getenv("KEEP") else {}
# Without a cap PoCL works in place, and has nothing to keep.
if KEEPING and "BLASMUX_DEVICE_MEMORY" in os.environ:
    KEEPING["BLASMUX_DEVICE_MEMORY"] = os.environ["BLASMUX_DEVICE_MEMORY"]


def run(*words, stdin="", cwd=None, timeout=900, **variables):
    """Runs a program with only the given BLASMUX_ variables."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("BLASMUX_")}
    # Meson adds the build's own folders, where users' programs would not look.
    folders = kept.pop("LD_LIBRARY_PATH", "").split(":")
    folders = [folder for folder in folders if folder and not folder.startswith(str(BUILD))]
    kept["LD_LIBRARY_PATH"] = ":".join([str(variables.pop("LD_LIBRARY_PATH", "")), *folders]).strip(
        ":"
    )
    kept |= KEEPING
    if os.getenv("EMULATE"):
        kept |= {
            "BLASMUX_EMULATE": "f32,f64",
            "BLASMUX_PRIVATE_MIN_EMULATED": os.environ["EMULATE"],
        }
    return subprocess.run(
        [str(word) for word in words],
        env=kept | {name: str(value) for name, value in variables.items()},
        input=stdin,
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
        timeout=timeout,
    )


def stand_in_for(soname, folder):
    """A library without symbols. Preloaded, it is taken for the real one."""
    words = "cc", "-shared", f"-Wl,-soname,{soname}", "-o", folder / soname, "-xc", "/dev/null"
    assert run(*words).returncode == 0
    return str(folder / soname)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def problem_of(backend):
    """Why the backend does not work, or None."""
    info = json.loads(run(COMMAND, "info", "--json", BLASMUX_BACKEND=backend).stdout)
    return info.get("problem") or info["selected"][0].get("problem")


def need_backend(backend):
    """For pytest: fails or skips the test unless the backend works."""
    import pytest

    if problem := problem_of(backend):
        if reason := excuse(backend, problem):
            pytest.skip(reason)
        pytest.fail(problem)


class Checks:
    def __init__(self):
        self.count = self.failures = 0

    def need(self, holds, reason):
        if not holds:
            print(f"1..0 # SKIP {reason}")
            sys.exit(0)

    def need_backend(self, backend):
        if problem := problem_of(backend):
            sys.exit(judge(backend, problem))

    def check(self, name, holds, evidence=""):
        self.count += 1
        self.failures += not holds
        print(f"{'ok' if holds else 'not ok'} {self.count} - {name}", flush=True)
        if not holds:
            print("".join(f"# {line}\n" for line in str(evidence).splitlines()[-60:]), flush=True)

    def check_spared(self, name, spared):
        """A run that kept nothing says nothing of keeping."""
        if KEEPING:
            self.check(f"{name}: {spared} bytes spared", spared > 0)

    def finish(self):
        print(f"1..{self.count}")
        return 1 if self.failures else 0
