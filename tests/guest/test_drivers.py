"""Which libraries get loaded, and what is assumed of the machine."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, CLIENT, COMMAND, run

GUEST = BUILD / "tests/guest/guest"
CUDA_PLUGIN = BUILD / "blasmux/backends/cuda.so"
GPU_FILES = "nvidiactl", "dri", "kfd", "dxg"

needs_cuda_plugin = pytest.mark.skipif(not CUDA_PLUGIN.exists(), reason="cuda was not built")


def loaded_by(*words, **variables):
    done = run(*words, LD_DEBUG="files", GUEST_MULTIPLIES_ZEROS=1, **variables)
    assert "backends/cpu.so" in done.stderr
    return " ".join(re.findall(r"calling init: (.*)", done.stderr))


def test_without_a_gpu_no_driver_or_vendor_is_loaded():
    if any(Path("/dev", name).exists() for name in GPU_FILES):
        pytest.skip("this machine has a GPU")
    assert not re.search("cuda|cublas|OpenCL|pocl|LLVM", loaded_by(COMMAND, "run", GUEST, "plain"))


def test_a_driver_for_the_cpu_is_not_loaded_beside_a_gpu(tmp_path):
    """A private /dev and /sys/bus stand for a machine with a GPU that OpenCL has no driver for."""
    script = "mount -t tmpfs none /dev && mount -t tmpfs none /sys/bus && mkdir /dev/dri"
    script += ' && touch /dev/dri/renderD128 && exec "$@"'
    words = ["unshare", "-rm", "sh", "-c", script, "-"]
    if run(*words, "true").returncode != 0 or not CUDA_PLUGIN.with_name("opencl.so").exists():
        pytest.skip("it needs the opencl backend, and a mount namespace")
    words += ["env", "-u", "OCL_ICD_FILENAMES"]
    # With many cores, the product would not be worth a device's start.
    words += ["taskset", "-c", min(os.sched_getaffinity(0)), COMMAND, "run", GUEST, "plain"]
    (tmp_path / "pocl.icd").write_text("libpocl.so.2\n")
    assert "OpenCL" not in loaded_by(*words, OCL_ICD_VENDORS=tmp_path)
    (tmp_path / "gpu.icd").write_text("libgpu_opencl.so.1\n")
    assert "OpenCL" in loaded_by(*words, OCL_ICD_VENDORS=tmp_path)


@needs_cuda_plugin
def test_cublas_is_not_loaded_for_a_driver_that_shows_no_device(tmp_path):
    shutil.copy(BUILD / "tests/guest/libno_gpu.so", tmp_path / "libcuda.so.1")
    words = COMMAND, "run", "--backend=cuda", CLIENT, 8, 1
    assert "libcublas" not in loaded_by(*words, LD_LIBRARY_PATH=tmp_path)
    assert "no CUDA-capable device" in run(*words, LD_LIBRARY_PATH=tmp_path).stderr


@needs_cuda_plugin
def test_the_cuda_plugin_takes_no_function_that_cuda_12_0_lacks():
    assert "EntryPoint" not in run("nm", "-D", "--undefined-only", CUDA_PLUGIN).stdout


@needs_cuda_plugin
def test_each_generation_of_cards_that_nvcc_has_gets_kernels():
    nvcc = shutil.which("nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    if any(option["value"] for option in options if option["name"] == "gpu_archs"):
        pytest.skip("this build names its own architectures")
    offered = set(run(nvcc, "--list-gpu-code").stdout.split())
    # Each cubin has a note of ptxas's options. Not every toolkit has cuobjdump.
    built = set(re.findall(r"-arch (sm_\d+)", CUDA_PLUGIN.read_text("latin-1")))
    wanted = {f"sm_{number}" for number in (60, 70, 80, 90, 100, 120)}
    assert built and offered & wanted <= built


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_handlers_stay_where_blasmux_is_not_in_the_global_scope(device):
    script = f"""
import ctypes, os, signal
signal.signal(signal.SIGUSR1, lambda *_: print("caught"))
caught = lambda: [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
import threading; thread = threading.Thread(); thread.start(); thread.join()
before = caught()
x = (ctypes.c_double * 2)(3, 4)
ctypes.CDLL("{BUILD}/libblasmux.so").cblas_dnrm2(2, x, 1)
os.kill(os.getpid(), signal.SIGUSR1)
print(before == caught())
"""
    done = run("python3", "-c", script, BLASMUX_BACKEND=device, BLASMUX_STRICT=1)
    assert done.stdout == "caught\nTrue\n", done.stderr


def test_openblas_spins_less_only_while_our_threads_work(wheel_python):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two cores")
    done = run(COMMAND, "run", wheel_python, Path(__file__).with_name("spinning.py"))
    before, during, after = map(int, done.stdout.split())
    assert during < before / 1000 and after == before
