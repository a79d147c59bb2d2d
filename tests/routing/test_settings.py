"""The BLASMUX_ variables, fallbacks and the router, as an unmodified program meets them."""

import signal

import pytest
from harness import BUILD, CLIENT, COMMAND, need_backend, read_lines, run


def client(order, calls, **variables):
    return run(CLIENT, order, calls, LD_LIBRARY_PATH=BUILD / "blasmux", **variables)


@pytest.mark.parametrize("name", ["", "auto", " CPU ", "CBlas", "c p u", "cpu : OpenBLAS", "cpu,"])
def test_spellings_of_the_backend(name, tmp_path):
    done = client(8, 1, BLASMUX_BACKEND=name, BLASMUX_STRICT=1, BLASMUX_TRACE=tmp_path / "t")
    assert (done.returncode, done.stderr) == (0, "")
    assert read_lines(tmp_path / "t")[0]["backend"] == "cpu"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gpu", "the names are auto, cpu"),
        ("cuda:99", "cuda:99"),
        ("opencl:none such", "opencl:none"),
    ],
)
def test_a_missing_backend_is_told_once_or_aborts(name, cause):
    done = client(8, 5, BLASMUX_BACKEND=name)
    assert done.returncode == 0
    assert done.stderr.count("\n") == 1
    assert cause in done.stderr
    strict = client(8, 5, BLASMUX_BACKEND=name, BLASMUX_STRICT=1)
    assert strict.returncode == -signal.SIGABRT
    assert cause in strict.stderr


def test_a_failing_device_is_told_once_or_aborts(tmp_path):
    faults = {"BLASMUX_BACKEND": "faulty", "FAULTY_FAIL_LAUNCH": 2, "FAULTY_LOSE": 1}
    done = client(8, 4, BLASMUX_TRACE=tmp_path / "t", **faults)
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert [line["backend"] for line in read_lines(tmp_path / "t")] == ["faulty"] + 3 * ["cpu"]
    assert client(8, 4, BLASMUX_STRICT=1, **faults).returncode == -signal.SIGABRT


def test_a_device_without_double_precision_says_so():
    done = client(8, 1, BLASMUX_BACKEND="faulty", FAULTY_NO_DOUBLE=1)
    assert done.returncode == 0
    assert "cannot run d and z calls" in done.stderr


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BLASMUX_DEVICE_MEMORY", "lots"),
        ("BLASMUX_DEVICE_MEMORY", "512"),
        ("BLASMUX_TRACE", "/no/such/folder/trace"),
        ("BLASMUX_TRACE", "/dev/full"),
        ("BLASMUX_PROFILE", "/no/such/folder/profile"),
    ],
)
def test_a_bad_setting_gets_one_line(variable, value):
    done = client(8, 3, **{variable: value})
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert variable in done.stderr


@pytest.mark.parametrize("size", ["1M", " 1m", "1 MiB", "1024KB", "1048576"])
def test_spellings_of_the_memory_cap(size, tmp_path):
    variables = {"BLASMUX_BACKEND": "faulty", "BLASMUX_DEVICE_MEMORY": size}
    done = client(300, 1, BLASMUX_TRACE=tmp_path / "t", **variables)
    assert (done.returncode, done.stderr) == (0, "")
    assert read_lines(tmp_path / "t")[0]["uploaded"] > 2 * 8 * 300**2


def test_the_trace_and_the_profile(tmp_path):
    files = {"BLASMUX_TRACE": tmp_path / "t%p", "BLASMUX_PROFILE": tmp_path / "p"}
    assert client(20, 3, BLASMUX_BACKEND="faulty:1", **files).returncode == 0
    (trace,) = tmp_path.glob("t[0-9]*")
    first, *others = read_lines(trace)
    wanted = {"routine": "dgemm", "backend": "faulty", "device": 1, "transb": "T", "m": 20}
    assert wanted.items() <= first.items()
    assert (first["uploaded"], first["downloaded"], len(others)) == (6400, 3200, 2)
    assert first["seconds"] > 0
    (totals,) = read_lines(tmp_path / "p")
    assert (totals["routine"], totals["calls"], totals["bytes_moved"]) == ("dgemm", 3, 28800)


def test_rotations_that_netlib_leaves_out_run_on_the_device(device, tmp_path):
    variables = {"BLASMUX_BACKEND": device, "BLASMUX_STRICT": 1, "BLASMUX_TRACE": tmp_path / "t"}
    assert run(BUILD / "tests/test_differences", **variables).returncode == 0
    places = {(line["routine"], line["backend"]) for line in read_lines(tmp_path / "t")}
    assert {("csrot", device), ("zdrot", device), ("dgemm", "none")} <= places
    assert {routine for routine, backend in places if backend == "cpu"} == {"drotg", "zrotg"}


def routed(tmp_path, backends, order, calls, **variables):
    done = client(order, calls, BLASMUX_BACKEND=backends, BLASMUX_TRACE=tmp_path / "t", **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return read_lines(tmp_path / "t")


def test_a_short_program_starts_no_device(tmp_path):
    lines = routed(tmp_path, "cpu,faulty", 200, 3)
    assert {line["backend"] for line in lines} == {"cpu"}
    assert lines[-1]["reason"] in (
        "the process is too young to start a faster device",
        "a faster device is not yet worth starting",
    )


def test_a_long_run_moves_to_the_device_and_back_if_it_disappoints(tmp_path):
    lines = routed(tmp_path, "cpu,faulty", 200, 4000)
    moved = [line for line in lines if line["backend"] == "faulty"]
    assert "a faster device is starting" in {line["reason"] for line in lines}
    assert 0 < len(moved) < 20
    assert lines[-1]["backend"] == "cpu"


@pytest.mark.long
def test_opencl_on_the_cpu_is_never_chosen_over_the_cpu_library(tmp_path):
    need_backend("opencl")
    if run(COMMAND, "info", BLASMUX_BACKEND="opencl:cpu").returncode != 0:
        pytest.skip("no OpenCL device is a CPU")
    clock = BUILD / "tests/libhasty_clock.so"
    lines = routed(tmp_path, "cpu:reference,opencl:cpu", 1000, 20, LD_PRELOAD=clock)
    assert {line["backend"] for line in lines} == {"cpu"}
    assert lines[-1]["reason"] == "no GPU can take it; see blasmux info"


def test_threads_and_fork_on_the_cpu():
    done = run(BUILD / "tests/threads", BLASMUX_BACKEND="cpu")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("cap", ["", "1M"])
def test_threads_share_a_device_and_a_child_of_fork_uses_the_cpu(device, cap, tmp_path):
    variables = {"BLASMUX_BACKEND": device, "BLASMUX_DEVICE_MEMORY": cap}
    done = run(BUILD / "tests/threads", BLASMUX_TRACE=tmp_path / "t", **variables)
    assert done.returncode == 0
    assert done.stderr.count("before fork") == done.stderr.count("\n") == 5
    assert {line["backend"] for line in read_lines(tmp_path / "t")} == {device}
    assert [read_lines(trace)[0]["backend"] for trace in tmp_path.glob("t.*")] == 5 * ["cpu"]
