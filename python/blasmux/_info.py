"""info()."""

import json
import os
import subprocess
from dataclasses import dataclass
from typing import Any

from ._install import installed_options
from ._library import COMMAND, vendor_variables


@dataclass(frozen=True, repr=False)
class Info:
    """`backends` and `selected` are those of `blasmux info --json`."""

    version: str
    installed: bool
    options: dict[str, Any]  # as given to install()
    backends: list[dict[str, Any]]
    selected: list[dict[str, Any]]
    _problem: str = ""  # of a list of backends that is not valid

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        state = f"after install({options})" if self.installed else "not installed in this process"
        lines = [f"blasmux {self.version}, {state}"]
        for backend in self.backends:
            # The other process has no BLAS of its own, so its verdict on the CPU is not ours.
            if backend["name"] == "cpu":
                lines.append("cpu works, through each module's own BLAS")
            else:
                lines.append(backend.get("problem") or f"{backend['name']} works")
            lines += [
                f"  {device['select']:<14} {device['name']}, {device['memory'] / 2**30:.1f} GiB; "
                f"{device['library']}"
                for device in backend["devices"]
            ]
        working = [e["name"] for e in self.selected if e["works"] or e["name"] == "cpu"]
        lines.append(f"selected: {', '.join(working) or 'nothing that works'}")
        problems = [
            self._problem,
            *(e["problem"] for e in self.selected if e["name"] not in working),
        ]
        lines += [f"  {problem}" for problem in problems if problem and problem not in lines]
        return "\n".join(lines)


def info() -> Info:
    """The settings, the backends and their devices, and why one does not work.

    It asks another process, so that it starts no driver in this one.
    """
    options = installed_options()
    variables = dict(os.environ) | vendor_variables()
    if options and "backend" in options:
        variables["BLASMUX_BACKEND"] = options["backend"]
    done = subprocess.run(
        [COMMAND, "info", "--json"], env=variables, capture_output=True, errors="replace"
    )
    if not done.stdout.endswith("}\n"):
        raise RuntimeError(f"{COMMAND} info ended with status {done.returncode}: {done.stderr}")
    found = json.loads(done.stdout)
    about_backends = found["backends"], found["selected"], found.get("problem", "")
    return Info(found["version"], options is not None, options or {}, *about_backends)
