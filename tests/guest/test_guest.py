"""Under `run`, a program differs in speed and rounding, and in nothing else."""

from pathlib import Path

import pytest
from harness import BUILD, COMMAND, read_lines, run

GUEST = BUILD / "tests/guest/guest"

# For each scene, where its products run when a device is named.
ON_DEVICE, ON_CPU, ON_BOTH = {"device"}, {"cpu"}, {"device", "cpu"}
SCENES = {
    "plain": ON_DEVICE,
    "handlers": ON_DEVICE,
    "handlers throughout": ON_DEVICE,
    "sigwait": ON_DEVICE,
    "ignored children": ON_DEVICE,
    "fatal signal": ON_DEVICE,
    "small stack": ON_DEVICE,
    "tiny stack": ON_DEVICE,
    "lost caller": ON_DEVICE,
    "process limit": None,
    "memory limit": ON_CPU,
    "closed streams": ON_DEVICE,
    "reused descriptors": None,
    "folder": ON_DEVICE,
    "fork in a handler": ON_DEVICE,
    "siglongjmp": ON_DEVICE,
    "asynchronous cancel": ON_DEVICE,
    "deferred cancel": ON_DEVICE,
    "rounding": ON_BOTH,
    "SSE rounding": ON_CPU,
    "flags": ON_DEVICE,
    "traps": ON_DEVICE,
}


def compare(scene, folder, *options, **variables):
    """OpenBLAS's own threads take signals, and do not survive a jump out of a call. Nor do its
    locks, so no timer interrupts it."""
    variables |= {"OPENBLAS_NUM_THREADS": 1, "cwd": folder, "timeout": 300}
    untimed = {name: value for name, value in variables.items() if name != "GUEST_USES_TIMER"}
    alone = run(GUEST, scene, **untimed)
    assert alone.returncode in (3, -8), alone.stdout
    ours = run(COMMAND, "run", *options, "--", GUEST, scene, **variables)
    assert ours.stdout == alone.stdout, ours.stderr
    assert not [file for file in folder.glob("own file") if file.stat().st_size]
    assert ours.returncode == (alone.returncode if alone.returncode > 0 else 128 - alone.returncode)
    return ours.stderr


@pytest.mark.parametrize("scene", SCENES)
def test_under_auto(scene, tmp_path):
    told = compare(scene, tmp_path, GUEST_MULTIPLIES_ZEROS=1)
    assert told == "" or scene in ("fatal signal", "reused descriptors")


@pytest.mark.parametrize("scene", SCENES)
def test_on_a_device(scene, device, tmp_path):
    trace, expected = tmp_path / "t", SCENES[scene]
    is_fallback = expected is None or "limit" in scene
    options = ["--backend", device, "--trace", trace, *([] if is_fallback else ["--strict"])]
    told = compare(scene, tmp_path, *options, GUEST_USES_TIMER=1)
    if expected:
        found = {line["backend"] for line in read_lines(trace)}
        assert found == {device if place == "device" else place for place in expected}
    assert "limit" not in scene or "ulimit" in told


@pytest.mark.parametrize("backend", ["auto", "faulty"])
def test_a_program_that_can_load_no_plugin_has_its_own_library(backend, tmp_path):
    told = compare("no files", tmp_path, "--backend", backend)
    assert told.count("straight to the program's own library") == 1
    assert "Too many open files" in told and "made no call" not in told


def test_the_cpu_takes_over_when_no_plugin_can_be_loaded_any_more(tmp_path):
    trace = tmp_path / "t"
    faults = {"FAULTY_FAIL_LAUNCH": 2, "FAULTY_LOSE": 1}
    compare("no files later", tmp_path, "--backend=faulty", "--trace", trace, **faults)
    assert [line["backend"] for line in read_lines(trace)] == ["faulty", "cpu", "cpu"]


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_a_compilers_log_stays_out_of_the_output(device, tmp_path):
    told = compare("plain", tmp_path, "--backend", device, CLBLAST_BUILD_OPTIONS="-Dreal=?")
    assert "OpenCL compiler error" in told


def test_a_stack_that_the_cpu_library_nearly_fills(tmp_path):
    """This kernel has a buffer of 28 KiB there."""
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("the processor cannot run OpenBLAS's Haswell kernel")
    compare("tiny stack", tmp_path, "--backend=cpu", OPENBLAS_CORETYPE="Haswell")


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_while_the_driver_compiles(device, tmp_path):
    compare("all at once", tmp_path, "--strict", "--backend", device, POCL_CACHE_DIR=tmp_path / "k")
