"""install() and uninstall()."""

import atexit
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from . import _library
from ._profile import profile as take_profile

FileName = str | os.PathLike[str]

_options: dict[str, Any] | None = None
# What the `profile` keyword began.
_reports = ExitStack()
atexit.register(_reports.close)


def installed_options() -> dict[str, Any] | None:
    """The keywords that install() was given, or None if blasmux is not installed."""
    return None if _options is None else dict(_options)


def install(
    backend: str | None = None,
    *,
    strict: bool | None = None,
    lapack: bool | None = None,
    keep: bool | None = None,
    emulate: str | None = None,
    verify: bool | str | None = None,
    verify_every: int | None = None,
    trace: FileName | None = None,
    profile: bool | FileName | None = None,
) -> None:
    """Takes the BLAS and LAPACK calls of all modules, imported already or later.

    Each keyword is an option of `blasmux run`. One that is None follows its BLASMUX_ variable. A
    later call replaces all the settings; one that raises changes none.

    backend: "cpu", "cuda", "opencl:gpu" or a comma list. By default, the fastest for each call.
    strict: abort the process where a call would fall back to the CPU.
    lapack: False leaves LAPACK with each module's own library.
    keep: keep unchanged matrices on the device between calls.
    emulate: "f32", "f64" or "f32,f64": large products may run on lower-precision units, within
        the usual error bound.
    verify: repeat each call on that backend, or on the CPU if True, and report differences.
    verify_every: verify only every so many calls.
    trace: append a line of JSON per call to that file.
    profile: when these settings end, print a profile if True, or write its rows to that file.
    """
    options = {name: value for name, value in locals().items() if value is not None}
    global _options
    variables = _variables_for(options)
    report = None if profile is None or isinstance(profile, bool) else _writable("profile", profile)
    with _library.lock:
        # First, so that uninstall() still works if KeyboardInterrupt comes.
        earlier, _options = _options, options
        try:
            _library.take_over(variables | _library.vendor_variables())
        except Exception:
            _options = earlier
            raise
        _renew_threadpoolctl()
        _reports.close()
        if profile:
            _reports.enter_context(_reporting(report))


def uninstall() -> None:
    """Gives every module its own BLAS and LAPACK back. It does nothing if they have them."""
    global _options
    with _library.lock:
        if _options is not None:
            _library.give_back()
            _options = None
            _reports.close()


def _renew_threadpoolctl() -> None:
    """Makes it look up dl_iterate_phdr again. core/guest/ctypes.h says why."""
    controller = getattr(sys.modules.get("threadpoolctl"), "ThreadpoolController", None)
    getattr(controller, "_system_libraries", {}).clear()


def _variables_for(options: dict[str, Any]) -> dict[str, str]:
    variables = {}
    for name, value in options.items():
        if name == "verify" and isinstance(value, bool):
            variables["VERIFY"] = "cpu" if value else ""
        elif name in ("backend", "verify", "emulate"):
            _need_type(name, value, str)
            if "\0" in value:
                raise ValueError(f"{name} has a null character")
            (_library.check_precisions if name == "emulate" else _library.check_backends)(value)
            variables[name.upper()] = value
        elif name in ("strict", "lapack", "keep"):
            _need_type(name, value, bool)
            variables[name.upper()] = str(int(value))
        elif name == "verify_every":
            _need_type(name, value, int)
            if not 1 <= value < 2**31:
                raise ValueError(f"verify_every must be from 1 to {2**31 - 1}, not {value}")
            variables["VERIFY_EVERY"] = str(int(value))
            if "verify" not in options:
                variables["VERIFY"] = os.getenv("BLASMUX_VERIFY", "").strip() or "cpu"
        elif name == "trace":
            folder, pattern = _writable(name, value)
            variables |= {"TRACE": folder + pattern, "PRIVATE_TRACE_FOLDER": folder}
    return {f"BLASMUX_{name}": value for name, value in variables.items()}


def _type_of(value: object) -> str:
    """With its module, since NumPy has a bool too."""
    return f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")


def _need_type(name: str, value: object, wanted: type) -> None:
    if not isinstance(value, wanted):
        raise TypeError(f"{name} must be of type {wanted.__name__}, not {_type_of(value)}")


def _writable(option: str, file: FileName) -> tuple[str, str]:
    """The working folder if the name is relative, and the name. Only that may have a %p."""
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"{option} must name a file, and is of type {_type_of(file)}")
    name = os.fspath(file).strip()
    if not name:
        raise ValueError(f"{option} needs the name of a file")
    folder = "" if os.path.isabs(name) else os.path.join(os.getcwd(), "")
    path = _expanded(folder, name)
    # The reader of a named pipe would take this for its end.
    if not Path(path).is_fifo():
        open(path, "a").close()
    return folder, name


def _expanded(folder: str, name: str) -> str:
    return folder + name.replace("%p", str(os.getpid()))


@contextmanager
def _reporting(file: tuple[str, str] | None) -> Iterator[None]:
    owner = os.getpid()
    with take_profile() as taken:
        yield
    if os.getpid() != owner:
        return
    if file is None:
        print(taken, file=sys.stderr)
        return
    path = _expanded(*file)
    # The file behind a descriptor holds the program's output too.
    is_descriptor = re.fullmatch(r"/dev/std(in|out|err)|/(dev|proc/self)/fd/\d+", path)
    try:
        with open(path, "a" if is_descriptor else "w") as rows:
            rows.write(taken._json_lines())
    except OSError as error:
        print(f"blasmux: profile: cannot write {path}: {error.strerror}", file=sys.stderr)
        print(taken, file=sys.stderr)
