"""The package's functions, under NumPy and SciPy."""

import re
import shutil
import signal

import pytest
from harness import BUILD, COMMAND, read_lines, run
from scenes import attempt, play


@pytest.fixture(params=["system", "pip"])
def python(request):
    return request.getfixturevalue("wheel_python") if request.param == "pip" else "/usr/bin/python3"


def test_modules_imported_before_and_after(python, device):
    script = """
        import numpy as np
        blasmux.install(sys.argv[1], strict=True)
        from scipy.linalg import blas, lapack

        def scipy_places():
            a = np.arange(9.0).reshape(3, 3) + 8 * np.eye(3)
            with blasmux.profile() as p:
                product = blas.dgemm(1, a, a)
                assert np.abs(lapack.dgesv(a, product)[2] - a).max() < 1e-13
            return places(p, "dgemm", "dgesv")

        assert places_of_job() == scipy_places() == on(sys.argv[1])
        blasmux.uninstall()
        assert places_of_job() == scipy_places() == set()
    """
    assert play(script, device, python=python).stderr == ""


def test_each_install_replaces_the_settings(python):
    script = """
        blasmux.install("cpu", lapack=False)
        job()  # this opens the short cuts
        assert places_of_job() == {("dgemm", "cpu")}
        blasmux.install("faulty")
        assert places_of_job() == on("faulty")
        blasmux.install()
        assert places_of_job() == on("cpu")
        blasmux.uninstall()
        blasmux.uninstall()
        blasmux.install("faulty", lapack=False)
        assert places_of_job() == {("dgemm", "faulty")}
        assert [name for name in os.environ if "BLASMUX" in name] == ["BLASMUX_BACKEND"]
    """
    play(script, python=python, BLASMUX_BACKEND="cpu")


def test_a_keyword_that_is_left_out_follows_its_variable():
    script = """
        blasmux.install()
        assert places_of_job() == {("dgemm", "faulty")}
        blasmux.install(lapack=True)
        assert places_of_job() == on("faulty")
    """
    play(script, BLASMUX_BACKEND="faulty", BLASMUX_LAPACK=0)


def test_each_option_of_run_is_a_keyword():
    options = re.findall(r"^  --(?:no-)?([a-z-]+)", run(COMMAND, "run", "--help").stdout, re.M)
    script = "import inspect; print(*inspect.signature(blasmux.install).parameters)"
    assert set(play(script).stdout.split()) == {name.replace("-", "_") for name in options}


def test_strict():
    script = "blasmux.install('cpu:/no/such.so', strict=sys.argv[1] == 'yes'); job()"
    assert "Using the CPU instead" in play(script, "no").stderr
    assert attempt(script, "yes").returncode == -signal.SIGABRT


def test_keep():
    script = """
        import numpy as np
        a, x = np.ones((300, 300)), np.ones(300)
        for keeps in False, True:
            blasmux.install("faulty", keep=keeps)
            with blasmux.profile() as p:
                assert all(((a @ x) == 300).all() for _ in range(3))
            print(sum(row.bytes_spared for row in p.rows) > 0)
    """
    done = play(script, BLASMUX_PRIVATE_MIN_KEPT=1)
    if "needs userfaultfd" in done.stderr:
        pytest.skip("this kernel cannot watch memory")
    assert done.stdout.split() == ["False", "True"]


@pytest.mark.parametrize("before", [(), (COMMAND, "run", "--")], ids=["alone", "under run"])
def test_verify_follows_the_latest_install(before):
    script = """
        import numpy as np
        a = np.arange(40.0 * 40).reshape(40, 40)

        def verified(**options):
            blasmux.install("faulty", **options)
            with blasmux.profile() as p:
                for _ in range(4):
                    a @ a
            return p.compared, p.skipped, p.differed

        assert verified(verify=True) == (4, 0, 0)
        assert verified(verify="cpu:" + sys.argv[1]) == (4, 0, 4)
        assert verified(verify_every=2) == (2, 2, 0)
        assert verified() == (0, 0, 0)
    """
    done = play(script, BUILD / "tests/libwrong_blas.so", before=before)
    assert done.stderr.endswith("verify: 10 calls compared, 2 skipped, 4 differed\n")


def test_each_install_tells_of_its_own_backend_that_does_not_work():
    script = """
        for name in "first", "second":
            blasmux.install(f"cpu:/no/{name}.so")
            job()
    """
    assert re.findall(r"cpu:/no/(\w+).*Using the CPU", play(script).stderr) == ["first", "second"]


def test_an_install_that_is_interrupted_can_be_undone():
    script = """
        def interrupt(frame, event, result):
            if event == "return" and frame.f_code.co_name == "take_over":
                raise KeyboardInterrupt

        sys.setprofile(interrupt)
        try:
            blasmux.install("faulty")
        except KeyboardInterrupt:
            print("interrupted")
        blasmux.uninstall()
        assert places_of_job() == set()
    """
    assert play(script).stdout == "interrupted\n"


def test_traces_and_profiles_go_to_their_files(tmp_path):
    script = """
        blasmux.install("faulty", trace="first", profile="rows")
        os.chdir("/")
        job()
        blasmux.install("cpu", trace=sys.argv[1], profile=True)
        job()
    """
    done = play(script, tmp_path / "second", cwd=tmp_path)
    for name, backend in ("first", "faulty"), ("rows", "faulty"), ("second", "cpu"):
        lines = [line for line in read_lines(tmp_path / name) if line["routine"] == "dgesv"]
        assert [line["backend"] for line in lines] == [backend]
    keys = {"routine", "backend", "device", "calls", "seconds", "gflops", "bytes_moved"}
    assert set(read_lines(tmp_path / "rows")[0]) == keys
    assert re.search(r"^dgesv +cpu:0 +1 ", done.stderr, re.M)


@pytest.mark.parametrize("keyword", ["trace", "profile"])
def test_a_named_pipe_gets_its_lines(tmp_path, keyword):
    script = """
        import signal, subprocess, time
        signal.alarm(30)
        os.mkfifo("pipe")
        reader = subprocess.Popen(["cat", "pipe"])
        blasmux.install("faulty", **{sys.argv[1]: "pipe"})
        time.sleep(0.2)  # time for the reader to leave, if it has seen an end
        job()
        blasmux.uninstall()
        reader.wait()
    """
    assert '"dgesv"' in play(script, keyword, cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_a_profile_follows_the_programs_own_output(tmp_path, name):
    script = """
        os.dup2(os.open("output", os.O_WRONLY | os.O_CREAT), 1)
        print("the program's", flush=True)
        blasmux.install("faulty", profile=sys.argv[1])
        job()
    """
    play(script, name, cwd=tmp_path)
    assert (tmp_path / "output").read_text().startswith("the program's\n{")


def test_a_folder_that_has_gone_loses_no_profile_and_stops_no_install(tmp_path):
    script = """
        import shutil
        blasmux.install("faulty", profile="rows")
        job()
        shutil.rmtree(os.getcwd())
        blasmux.install("cpu", profile=True)
        job()
    """
    (tmp_path / "gone").mkdir()
    told = play(script, cwd=tmp_path / "gone").stderr
    assert "gone/rows: No such file" in told
    assert re.findall(r"^dgesv +(\w+):0 +1 ", told, re.M) == ["faulty", "cpu"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ("'cdua'", 'ValueError: no backend is called "cdua"'),
        ("verify='cdua'", 'ValueError: no backend is called "cdua"'),
        ("'cpu\\0'", "ValueError: backend has a null character"),
        ("['cpu']", "TypeError: backend must be of type str, not list"),
        ("strict='no'", "TypeError: strict must be of type bool, not str"),
        ("keep=__import__('numpy').True_", "TypeError: keep must be of type bool, not numpy.bool"),
        ("verify_every=0", "ValueError: verify_every must be from 1"),
        ("trace=''", "ValueError: trace needs the name of a file"),
        ("trace=2", "TypeError: trace must name a file"),
        ("profile='/no/such/file'", "FileNotFoundError: [Errno 2] No such file or directory: '/no"),
    ],
)
def test_bad_input_changes_nothing(keywords, message):
    script = f"""
        blasmux.install("faulty")
        try:
            blasmux.install({keywords})
        except Exception as error:
            print(f"{{type(error).__name__}}: {{error}}")
        assert places_of_job() == on("faulty")
    """
    assert play(script).stdout.startswith(message)


def test_profiles_nest_and_see_small_calls():
    script = """
        import numpy as np
        a = np.ones((4, 5))
        blasmux.install("cpu")
        a @ a.T.copy()  # this opens the short cut
        with blasmux.profile() as outer:
            a @ a.T.copy()
            with blasmux.profile() as inner:
                a @ a.T.copy()
            a @ a.T.copy()
        assert [(row.routine, row.calls) for row in outer.rows] == [("dgemm", 3)]
        (row,) = inner.rows
        assert row.calls == 1 and abs(row.gflops * row.seconds * 1e9 - 2 * 4 * 4 * 5) < 1e-6
        assert 0 < row.seconds < inner.seconds < outer.seconds
    """
    play(script)


def test_settings_change_while_threads_compute_and_import(python):
    script = """
        import importlib, numpy
        from concurrent.futures import ThreadPoolExecutor

        def compute():
            while not is_over:
                job()

        is_over, modules = False, ["scipy.linalg", "scipy.sparse.linalg", "scipy.optimize"]
        with ThreadPoolExecutor(4) as pool:
            work = [pool.submit(compute) for _ in range(3)]
            work.append(pool.submit(lambda: list(map(importlib.import_module, modules))))
            try:
                for turn in range(40):
                    backends = ("cpu", "faulty", "cpu,faulty")[turn % 3]
                    blasmux.install(backends, trace=os.devnull if turn % 2 else None)
                    with blasmux.profile():
                        job()
                    if turn % 4 == 0:
                        blasmux.uninstall()
            finally:
                is_over = True
        for each in work:
            each.result()
        blasmux.install("faulty")
        assert places_of_job() == on("faulty")
    """
    assert play(script, python=python).stderr == ""


def test_a_child_of_fork():
    script = """
        blasmux.install("cpu", profile=True)
        job()
        with blasmux.profile() as inherited:
            child = os.fork()
            assert places_of_job() == on("cpu")
        assert [row.calls for row in inherited.rows if row.routine == "dgesv"] == [1]
        assert not child or os.waitpid(child, 0)[1] == 0
    """
    assert play(script).stderr.count("GFLOP/s") == 1


def test_info_starts_no_driver():
    script = """
        assert not blasmux.info().installed
        blasmux.install("cpu:blis", keep=False)
        info = blasmux.info()
        assert info.installed and info.options == {"backend": "cpu:blis", "keep": False}
        assert [backend["name"] for backend in info.backends] == ["cpu", "cuda", "opencl"]
        assert "BLIS" in info.selected[0]["library"]
        assert "OpenCL" not in open("/proc/self/maps").read()
        print(info)
    """
    assert "after install(backend='cpu:blis', keep=False)\ncpu works" in play(script).stdout


@pytest.mark.parametrize(
    ("backend", "cause"), [("cpu:/no/such.so", "/no/such.so: cannot open"), ("cdua", '"cdua"')]
)
def test_info_says_why_the_selection_does_not_work(backend, cause):
    printed = play("print(blasmux.info())", BLASMUX_BACKEND=backend).stdout
    assert cause in printed.partition("selected: nothing that works")[2]


def test_drivers_are_kept_from_the_programs_signals(device):
    script = """
        def caught():
            return [line for line in open("/proc/self/status") if line.startswith("SigCgt")]

        import threading
        threading.Thread().start()  # glibc sets a handler of its own for the first
        before = caught()
        blasmux.install(sys.argv[1], strict=True)
        assert places_of_job() == on(sys.argv[1]) and caught() == before
    """
    play(script, device)


def test_the_command_passes_on_nothing_of_pythons():
    words = "run", "--", "sh", "-c", "grep SigIgn /proc/self/status; echo $LC_CTYPE"
    variables = {"PYTHONPATH": BUILD / "python", "LANG": "C", "LC_ALL": "", "LC_CTYPE": ""}
    through_python = run("/usr/bin/python3", "-m", "blasmux", *words, **variables)
    assert through_python.stdout == run(COMMAND, *words, **variables).stdout != ""


def test_nvidias_wheels_are_found_anywhere_in_the_path(tmp_path):
    needed = run("ldd", BUILD / "backends/cuda.so").stdout
    toolkit = re.findall(r"(lib(?:cublas|cudart)\.so\.13) => (/\S+)", needed)
    if not toolkit:
        pytest.skip("the cuda backend was not built with CUDA 13")
    wheels = tmp_path / "site/nvidia/cu13/lib"
    wheels.mkdir(parents=True)
    for name, path in toolkit:
        (wheels / name).symlink_to(path)
    shutil.copy(BUILD / "tests/guest/libno_gpu.so", tmp_path / "libcuda.so.1")
    options = {"LD_LIBRARY_PATH": tmp_path, "NO_GPU_HAS_ONE": 1, "LD_DEBUG": "files"}
    options["PYTHONPATH"] = f"{BUILD}/python:{tmp_path}/site"
    for done in (
        play("blasmux.install('cuda'); job()", **options),
        run("/usr/bin/python3", "-m", "blasmux", "info", **options),
    ):
        loaded = re.findall(r"calling init: (\S+(?:cublas|cudart)\.so\.13)", done.stderr)
        assert sorted(loaded) == sorted(str(wheels / name) for name, _ in toolkit)


def test_an_old_process_does_not_wait_again_to_start_a_device(tmp_path):
    """The device takes 0.05 s to start, and is worth it in a process ten times as old."""
    script = """
        import time, numpy as np
        a = np.ones((400, 400))
        time.sleep(0.6)
        blasmux.install("cpu,faulty", trace=sys.argv[1])
        a @ a
    """
    play(script, tmp_path / "t")
    (line,) = [line for line in read_lines(tmp_path / "t") if line["routine"] == "dgemm"]
    assert line["reason"] == "a faster device is not yet worth starting"
