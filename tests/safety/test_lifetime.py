"""Threads, fork, exit and unloading."""

import importlib.util
import os
import signal
import sys

import pytest
from harness import BUILD, CLIENT, COMMAND, read_lines, run
from programs import CORES, HERE, PROGRAMS, backends_in, places_by_process, succeed

GUESTS = PROGRAMS / "libguest.so", PROGRAMS / "libsecond_guest.so"
needs_two_cores = pytest.mark.skipif(CORES < 2, reason="OpenBLAS has no threads on one core")


@pytest.mark.parametrize("order", [4, 110, 300], ids=["serial", "threaded", "long way"])
def test_forks_while_other_threads_are_inside_calls(order):
    assert succeed("forks", "busy", order, 20, BLASMUX_BACKEND="cpu").stderr == ""


def test_a_child_inherits_no_lock_that_the_smallest_product_holds():
    succeed("forks", "busy", 4, 5, BLASMUX_BACKEND=f"cpu:{PROGRAMS / 'liblocking_blas.so'}")


def test_forks_while_other_threads_make_the_first_calls():
    # As in a program that links OpenBLAS, whose fork handler must not run while it is loading.
    libraries = f"{BUILD / 'libblasmux.so'} libopenblas.so.0"
    for _ in range(3):
        assert succeed("forks", "early", BLASMUX_BACKEND="cpu", LD_PRELOAD=libraries).stderr == ""


def test_a_child_does_not_inherit_the_lock_on_the_loaded_objects():
    libraries = f"{BUILD / 'libblasmux.so'} libopenblas.so.0"
    succeed("forks", "walking", BLASMUX_BACKEND="cpu", LD_PRELOAD=libraries)


def test_a_first_call_does_not_meet_the_fork_handler_of_a_linked_library():
    library = PROGRAMS / "libstopping_blas.so"
    libraries = f"{BUILD / 'libblasmux.so'} {library}"
    succeed("forks", "overtaken", BLASMUX_BACKEND=f"cpu:{library}", LD_PRELOAD=libraries)


@needs_two_cores
def test_calls_that_bypass_the_gate_use_no_threads():
    succeed("forks", "serial", BLASMUX_BACKEND="cpu:openblas", OPENBLAS_NUM_THREADS=2)


def test_a_child_uses_the_device_if_its_parent_had_not_and_has_its_own_files(device, tmp_path):
    files = {"BLASMUX_TRACE": tmp_path / "t", "BLASMUX_PROFILE": tmp_path / "p"}
    done = succeed("forks", "unused", BLASMUX_BACKEND=device, BLASMUX_STRICT=1, **files)
    assert done.stderr == ""
    found = [[line["backend"] for line in read_lines(file)] for file in tmp_path.glob("[tp]*")]
    assert found == 4 * [[device]]


def test_a_child_is_refused_the_mats_on_its_parents_device(device):
    assert succeed("forks", "mats", BLASMUX_BACKEND=device).stderr == ""


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_the_exit_of_a_child_does_not_reach_the_driver(device):
    driver = PROGRAMS / "liblocked_opencl.so"
    done = succeed("forks", 1, BLASMUX_BACKEND=device, LD_PRELOAD=driver)
    assert set(done.stdout.splitlines()) == {"released"}


def test_a_child_that_loses_a_member_of_a_list_says_so_once(tmp_path):
    variables = {"BLASMUX_BACKEND": "cpu,faulty", "BLASMUX_TRACE": tmp_path / "t"}
    done = succeed("forks", 1000, BLASMUX_STRICT=1, **variables)
    assert "faulty" in backends_in(tmp_path / "t")
    assert done.stderr.count("before fork") == done.stderr.count("\n") == 1


def test_a_strict_child_aborts_rather_than_use_the_cpu():
    done = run(PROGRAMS / "forks", 1, BLASMUX_BACKEND="faulty", BLASMUX_STRICT=1)
    assert done.returncode == 1
    assert "before fork" in done.stderr
    assert "BLASMUX_STRICT forbids" in done.stderr


def test_exit_with_work_queued(device):
    assert succeed("exits", "queued", BLASMUX_BACKEND=device).stderr == ""


def test_calls_from_exit_handlers(device, tmp_path):
    done = succeed("exits", "handlers", BLASMUX_BACKEND=device, BLASMUX_TRACE=tmp_path / "t")
    assert done.stdout == 3 * "multiplied\n"
    assert done.stderr.count("exiting") == done.stderr.count("\n") == 1
    assert [line["backend"] for line in read_lines(tmp_path / "t")] == [device, device, "cpu"]


def test_a_first_call_from_an_exit_handler(device):
    done = succeed("exits", "late", BLASMUX_BACKEND=device)
    assert done.stdout == "multiplied\n" and "exiting" in done.stderr


@pytest.mark.parametrize("stack", [256, 8192])
def test_exit_while_another_thread_keeps_calling(device, stack):
    assert succeed("exits", stack, BLASMUX_BACKEND=device, BLASMUX_STRICT=1).stderr == ""


def test_exit_after_a_thread_has_jumped_out_of_a_call():
    succeed("exits", "jump", BLASMUX_BACKEND="faulty", timeout=60)


def test_constructors_destructors_and_unloading_on_the_cpu():
    done = succeed("loader", *GUESTS, BLASMUX_BACKEND="cpu")
    assert (done.stdout, done.stderr) == (2 * "arrived\ndeparted\n", "")


def test_constructors_destructors_and_unloading_with_work_queued(device):
    done = succeed("loader", *GUESTS, BLASMUX_BACKEND=device)
    assert done.stdout == 2 * "arrived\ndeparted\n"
    assert done.stderr.count("Using the CPU") == done.stderr.count("\n") == 1


@pytest.mark.parametrize("backend", ["cpu", "faulty"])
def test_a_short_soak(backend):
    succeed("soak", 50_000, BLASMUX_BACKEND=backend, BLASMUX_STRICT=1)


def need_module(name):
    if not importlib.util.find_spec(name):
        pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_numpy_in_a_pool(device, method, tmp_path):
    need_module("numpy")
    script = [sys.executable, HERE / "pool.py", method]
    done = run(COMMAND, "run", "--backend", device, "--", *script, BLASMUX_TRACE=tmp_path / "t.%p")
    assert done.returncode == 0, done.stderr
    lines = [line for trace in tmp_path.glob("t.*") for line in read_lines(trace)]
    products = sorted(line["backend"] for line in lines if line["routine"] == "dgemm")
    assert products == sorted(2 * [device] + 4 * [device if method == "spawn" else "cpu"])
    assert all(len(places) == 1 for places in places_by_process(tmp_path))
    assert done.stderr.count("before fork") in ((0,) if method == "spawn" else (1, 2))


def test_forks_while_a_factorization_is_rehearsed(tmp_path):
    need_module("numpy")
    script = """
import numpy as np, os, sys, time
a = np.eye(1000)
for _ in range(200):
    np.linalg.solve(a, a[0])
    for _ in range(20):
        os.waitpid(os.fork() or os._exit(0), 0)
    if "is starting" in open(sys.argv[1]).read() and "trial" in open(sys.argv[1]).read():
        break
"""
    words = COMMAND, "run", "--backend=cpu,faulty", "--trace", tmp_path / "t", sys.executable
    assert run(*words, "-c", script, tmp_path / "t", timeout=120).returncode == 0
    assert "is starting" in (tmp_path / "t").read_text()


@needs_two_cores
def test_threadpoolctl_reaches_the_cpu_library(tmp_path):
    need_module("numpy")
    need_module("threadpoolctl")
    script = [sys.executable, HERE / "limit_threads.py"]
    done = run(COMMAND, "run", "--backend", "cpu", "--", *script, BLASMUX_TRACE=tmp_path / "t.%p")
    assert done.stdout == "False\nTrue\n", done.stderr
    lines = [line for trace in tmp_path.glob("t.*") for line in read_lines(trace)]
    assert [line["backend"] for line in lines if line["routine"] == "dgemm"] == 2 * ["cpu"]


def test_a_trace_that_fills_its_disk_loses_no_result(tmp_path):
    limited = ["sh", "-c", f"trap '' {signal.SIGXFSZ:d}; ulimit -f 1; exec \"$0\" 8 20", CLIENT]
    done = run(
        *limited, LD_LIBRARY_PATH=BUILD / "blasmux", BLASMUX_TRACE=tmp_path / "t", LC_ALL="C"
    )
    assert done.returncode == 0
    assert done.stderr == "blasmux: BLASMUX_TRACE: the trace stops here: File too large\n"


def test_a_privileged_program_ignores_the_variables(tmp_path):
    if os.geteuid() != 0 or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("making a set-gid program needs root, and a file system that honours it")
    program = tmp_path / "client"
    source = HERE / "../fixtures/client.c"
    built = run("cc", source, "-o", program, f"-L{BUILD}", "-lblasmux", f"-Wl,-rpath,{BUILD}")
    assert built.returncode == 0, built.stderr
    library = BUILD / "tests/libwrong_blas.so"
    variables = {"BLASMUX_BACKEND": f"cpu:{library}", "BLASMUX_TRACE": tmp_path / "t"}
    assert library.name in run(program, 8, 1, **variables).stdout
    assert backends_in(tmp_path / "t") == {"cpu"}
    (tmp_path / "t").unlink()
    # The loader treats it as it does set-uid, and root's files stay readable.
    os.chown(program, -1, os.getgid() + 1)
    program.chmod(0o2755)
    done = run(program, 8, 1, **variables)
    assert done.returncode == 0
    assert "libopenblas" in done.stdout
    assert library.name not in done.stdout
    assert not (tmp_path / "t").exists()
