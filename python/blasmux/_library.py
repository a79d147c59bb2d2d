"""The package's native files, and the functions of core/private.h."""

import ctypes
import functools
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).absolute().parent
COMMAND = PACKAGE / "bin/blasmux"
MODULES = bytes(PACKAGE / "lib/blasmux")
BAD_ARGUMENT = 1

# The library serves one thread at a time, and ctypes lets go of the GIL.
lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(PACKAGE / "lib/libblasmux.so.0"), os.RTLD_LOCAL)
    loaded.bmx_error.restype = ctypes.c_char_p
    loaded.bmx_private_profile.restype = None
    return loaded


def check(status: int) -> None:
    if status:
        message = os.fsdecode(library().bmx_error())
        raise ValueError(message) if status == BAD_ARGUMENT else RuntimeError(message)


def check_backends(names: str) -> None:
    with lock:
        first = ctypes.byref(ctypes.c_char_p())
        check(library().bmx_private_member(os.fsencode(names), 0, first))


def check_precisions(names: str) -> None:
    with lock:
        check(library().bmx_private_check_precisions(os.fsencode(names)))


def take_over(variables: dict[str, str]) -> None:
    entries = [os.fsencode(f"{name}={value}") for name, value in variables.items()]
    with lock:
        listed = (ctypes.c_char_p * (len(entries) + 1))(*entries, None)
        check(library().bmx_private_install(MODULES, listed))


def give_back() -> None:
    with lock:
        check(library().bmx_private_uninstall(MODULES))


def count_profiles(change: int) -> None:
    with lock:
        library().bmx_private_profile(change)


def totals() -> Any:
    text = ctypes.c_char_p()
    with lock:
        check(library().bmx_private_totals(ctypes.byref(text)))
        return json.loads(text.value or b"")


def vendor_variables() -> dict[str, str]:
    """Names the files of NVIDIA's wheels, which may lie in another folder of sys.path than ours."""
    found = []
    for name in "libcudart.so.13", "libcublas.so.13":
        paths = (Path(folder, "nvidia/cu13/lib", name) for folder in sys.path)
        found += [os.path.abspath(path) for path in paths if os.path.isfile(path)][:1]
    return {"BLASMUX_PRIVATE_NEEDS_cuda": ":".join(found)} if found else {}
