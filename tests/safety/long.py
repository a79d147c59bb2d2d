"""The checks that are too long or too large for every build. docs/testing.md lists them."""

import functools
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BUILD, REFERENCES, SYSTEM_LIBRARIES, need_backend, read_lines, run
from programs import CORES, HERE, backends_in, mpirun, places_by_process, succeed

SCALAPACK = SYSTEM_LIBRARIES / "scalapack/openmpi-tests"
SCALAPACK_PROGRAMS = [
    name.format(t) for t in "sdcz" for name in ("PBLAS/{}pb3tst", "x{}lu", "x{}llt")
]
# Debian 12's hangs over the reference library too.
SCALAPACK_PROGRAMS.remove("xsllt")
GIB = 2**30


def test_first_calls(device, tmp_path):
    def run_once(number):
        trace = tmp_path / f"t{number}"
        done = run(BUILD / "tests/threads", 1, BLASMUX_BACKEND=device, BLASMUX_TRACE=trace)
        assert done.returncode == 0, (number, done.returncode, done.stderr)
        assert done.stderr.count("before fork") == done.stderr.count("\n") == 1, done.stderr
        assert backends_in(trace) == {device}

    with ThreadPoolExecutor(max(2, CORES // 2)) as pool:
        list(pool.map(run_once, range(200 if device == "opencl" else 50)))


@pytest.mark.parametrize("order", [4, 110, 600])
def test_busy_forks(order):
    assert succeed("forks", "busy", order, 200, BLASMUX_BACKEND="cpu").stderr == ""


def test_thread_sanitizer():
    folder = BUILD.with_name("build-threads")
    options = "-Db_sanitize=thread -Db_lundef=false -Doptimization=1 -Ddebug=true -Dcuda=disabled"
    if not folder.exists():
        assert run("meson", "setup", folder, HERE / "../..", *options.split()).returncode == 0
    targets = ["tests/threads", "tests/faulty.so", "backends/cpu.so", "backends/opencl.so"]
    built = run("ninja", "-C", folder, *targets, "tests/safety/soak", "tests/safety/forks")
    assert built.returncode == 0, built.stdout
    settings = "halt_on_error=1:die_after_fork=0"
    for backend, cap, *words in (
        ("cpu", "", "safety/forks", "busy", 4, 20),
        ("cpu", "", "safety/soak", 20_000),
        ("faulty", "", "safety/soak", 20_000),
        ("faulty", "1M", "threads", 1),
        ("cpu,faulty", "", "threads", 1),
        ("opencl", "", "threads", 1),
    ):
        # The sanitizer cannot follow new threads in a child of fork.
        variables = {"BLASMUX_BACKEND": backend, "BLASMUX_DEVICE_MEMORY": cap}
        variables["OPENBLAS_NUM_THREADS"] = "1"
        done = run(folder / "tests" / words[0], *words[1:], TSAN_OPTIONS=settings, **variables)
        assert done.returncode == 0, (backend, words, done.stderr)
        assert "ThreadSanitizer" not in done.stderr


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_full_card(device, tmp_path):
    succeed("full_card", BLASMUX_BACKEND=device, BLASMUX_STRICT=1, BLASMUX_TRACE=tmp_path / "t")
    assert backends_in(tmp_path / "t") == {device}


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_long_vectors(backend, tmp_path):
    need_backend(backend)
    with open("/proc/meminfo") as lines:
        available = 1024 * int(re.search(r"MemAvailable: *(\d+)", lines.read())[1])
    if available < 10 * GIB:
        pytest.skip("it needs 10 GiB of free memory")
    variables = {"BLASMUX_BACKEND": backend, "BLASMUX_TRACE": tmp_path / "t"}
    succeed("long_vectors", 2**31 + 5, BLASMUX_STRICT=1, **variables)
    assert [line["backend"] for line in read_lines(tmp_path / "t")] == 10 * [backend]


@pytest.mark.parametrize("backend", ["cpu", "faulty", "opencl", "cuda"])
def test_soak(backend):
    need_backend(backend)
    print(succeed("soak", 10**6, BLASMUX_BACKEND=backend, BLASMUX_STRICT=1).stdout)


def passes(program, folder, **variables):
    """These programs exit with 0 whatever happens, so their own counts decide."""
    for data in (SCALAPACK / program).parent.glob("*.dat"):
        shutil.copy(data, folder)
    done = run(*mpirun(4), SCALAPACK / program, cwd=folder, **variables)
    solved = re.findall(r"(\d+) tests completed and passed", done.stdout)
    by_routine = re.findall(r"^ +\| +P[SDCZ]\w+ +\d+ +(\d+) +\d+ +\d+ *$", done.stdout, re.M)
    assert done.returncode == 0, done.stderr
    return [int(count) for count in solved + by_routine]


@functools.cache
def reference_passes(program, folder):
    return passes(program, folder, LD_LIBRARY_PATH=":".join(str(r.parent) for r in REFERENCES))


@pytest.mark.parametrize("program", SCALAPACK_PROGRAMS)
@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_scalapack(backend, program, tmp_path, tmp_path_factory):
    if not (SCALAPACK / program).exists():
        pytest.skip("scalapack-mpi-test is not installed")
    need_backend(backend)
    expected = reference_passes(program, tmp_path_factory.getbasetemp())
    found = passes(
        program,
        tmp_path,
        LD_LIBRARY_PATH=f"{BUILD / 'blasmux'}:{REFERENCES[1].parent}",
        BLASMUX_BACKEND=backend,
        BLASMUX_STRICT=1,
        BLASMUX_TRACE=tmp_path / "t.%p",
        POCL_DEVICES="pthread pthread",
    )
    print(f"{program} on {backend}: {sum(found)} passes; over the reference, {sum(expected)}")
    assert found == expected
    assert sum(expected) > 0
    devices = 2 * [0, 1] if backend == "opencl" else 4 * [0]
    used = sorted(sorted(places) for places in places_by_process(tmp_path))
    assert used == sorted([f"{backend}:{index}"] for index in devices)
