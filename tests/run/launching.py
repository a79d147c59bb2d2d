"""Starting programs in a chosen state."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

from harness import BUILD, COMMAND

RUN = [COMMAND, "run"]
LIBRARY = BUILD / "libblasmux.so"
PATIENCE = 120  # seconds, which only a failing test waits


def python(code):
    """The words of a program that has guest.py's functions."""
    start = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from guest import *\n"
    return [sys.executable, "-BS", "-c", start + textwrap.dedent(code)]


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("BLASMUX_")}
    kept.pop("LD_LIBRARY_PATH", None)
    return kept | {name: str(value) for name, value in variables.items()}


def launch(words, variables=None, **options):
    """As subprocess.run, with the output captured unless the options say where it goes."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    env = environment(**(variables or {}))
    return subprocess.run(
        [str(word) for word in words], env=env, text=True, timeout=PATIENCE, **pipes | options
    )


def closing(*numbers):
    """A preexec_fn."""

    def close():
        for number in numbers:
            os.close(number)

    return close


def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return os.fdopen(writer, "w")
