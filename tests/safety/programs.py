"""Running the programs of this folder."""

import os
import shutil
from pathlib import Path

import pytest
from harness import BUILD, read_lines, run

HERE = Path(__file__).parent
PROGRAMS = BUILD / "tests/safety"
CORES = len(os.sched_getaffinity(0))


def succeed(program, *arguments, **variables):
    done = run(PROGRAMS / program, *arguments, **variables)
    assert done.returncode == 0, (done.returncode, done.stdout[-2000:], done.stderr)
    return done


def backends_in(trace):
    return {line["backend"] for line in read_lines(trace)} - {"none"}


def places_by_process(folder):
    """For each trace called t.PID, the devices that it names, such as {"opencl:1"}."""
    return [
        {f"{line['backend']}:{line['device']}" for line in read_lines(trace)} - {"none:none"}
        for trace in folder.glob("t.*")
    ]


def mpirun(ranks):
    if not shutil.which("mpirun") or "Open" not in run("mpirun", "--version").stdout:
        pytest.skip("Open MPI is not installed")
    options = "--allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader"
    return ["mpirun", *options.split(), "--mca", "mpi_yield_when_idle", 1, "-np", ranks]
