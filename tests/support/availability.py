"""The one rule for a backend that does not work: its tests fail, unless it has an excuse.

availability.py judge BACKEND PROBLEM   skips or bails out, in TAP; the C tests end so
availability.py built BACKEND...        fails unless each was built
"""

import json
import os
import sys
from pathlib import Path

BUILD = Path(os.getenv("BLASMUX_BUILD", "build")).resolve()


def is_built(plugin):
    """Asks Meson, since a plugin's file may have gone missing, or be left from an earlier build."""
    targets = json.loads((BUILD / "meson-info/intro-targets.json").read_text())
    return any((target["name"], target["type"]) == (plugin, "shared module") for target in targets)


def excuse(backend, problem):
    """Why the tests of a backend with this problem may be skipped, or None."""
    plugin = backend.partition(":")[0]
    if plugin in ("cuda", "opencl") and not is_built(plugin):
        return f"the {plugin} backend was not built"
    if plugin == "cuda" and "no NVIDIA driver is installed" in problem:
        return "no NVIDIA driver is installed"
    return None


def judge(backend, problem):
    reason = excuse(backend, problem)
    print(f"1..0 # SKIP {reason}" if reason else f"Bail out! {problem}")
    return 0 if reason else 1


def built(*plugins):
    missing = [plugin for plugin in plugins if not is_built(plugin)]
    return f"These backends were not built: {', '.join(missing)}" if missing else 0


if __name__ == "__main__":
    sys.exit({"judge": judge, "built": built}[sys.argv[1]](*sys.argv[2:]))
