"""The library's own files and notices leave the program's alone."""

import errno
import resource

import pytest
from harness import read_lines
from launching import LIBRARY, broken_pipe, closing, launch, python

TRACE = {"BLASMUX_TRACE": "t"}
BAD_SETTING = {"BLASMUX_DEVICE_MEMORY": "lots"}


@pytest.fixture
def succeed(tmp_path):
    """Runs Python code over the library, in the test's folder."""

    def run(code, variables, **options):
        variables = {"LD_PRELOAD": LIBRARY, "BLASMUX_BACKEND": "cpu"} | variables
        # Python ignores these two, which a C program does not.
        start = "import signal\nfor s in 13, 25: signal.signal(s, signal.SIG_DFL)\n"
        *words, text = python(code)
        done = launch([*words, start + text], variables, **{"cwd": tmp_path} | options)
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.mark.parametrize("limit", [16, 1024])
def test_the_trace_takes_no_low_number_and_closes_on_exec(succeed, limit, tmp_path):
    def prepare():
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
        closing(0, 1, 2)()

    code = """
        multiply()
        assert [create("own") for _ in range(5)] == [0, 1, 2, 3, 4]
        assert not os.get_inheritable(descriptor_of("t"))
        multiply()
    """
    succeed(code, TRACE, preexec_fn=prepare)
    assert (len(read_lines(tmp_path / "t")), (tmp_path / "own").read_text()) == (2, "")


def test_the_trace_goes_on_in_its_file_when_its_number_is_reused(succeed, tmp_path):
    code = """
        multiply(1)
        number = descriptor_of("t")
        os.closerange(0, 1024)
        create("own", number)
        os.chdir("/")
        multiply(2)
        multiply(3)
        os.write(number, b"mine")
    """
    succeed(code, TRACE)
    assert [line["m"] for line in read_lines(tmp_path / "t")] == [1, 2, 3]
    assert (tmp_path / "own").read_text() == "mine"


@pytest.mark.parametrize("name", ["own", "t"])
def test_a_child_of_fork_keeps_a_reused_number(succeed, name):
    code = f"""
        multiply()
        number = create("{name}", descriptor_of("t"))
        if os.fork() == 0:
            multiply()
            assert descriptors()[number].endswith("/{name}")
        else:
            assert os.wait()[1] == 0
    """
    succeed(code, TRACE)


def test_threads_open_a_closed_trace_once(succeed, tmp_path):
    code = """
        import threading
        multiply()
        for _ in range(20):
            os.close(descriptor_of("t"))
            threads = [threading.Thread(target=multiply) for _ in range(8)]
            [thread.start() for thread in threads]
            [thread.join() for thread in threads]
    """
    succeed(code, TRACE)
    assert len(read_lines(tmp_path / "t")) == 161


def test_a_trace_named_by_a_descriptor_does_not_follow_its_number(succeed, tmp_path):
    code = """
        multiply()
        os.closerange(3, 1024)
        create("own", 1)
        multiply()
    """
    done = succeed(code, {"BLASMUX_TRACE": "/dev/fd/1"})
    assert (done.stdout.count("dgemm"), (tmp_path / "own").read_text()) == (1, "")
    assert "the trace stops here" in done.stderr


@pytest.mark.parametrize(
    "variables",
    [BAD_SETTING, {"BLASMUX_TRACE": "/dev/stderr"}, {"BLASMUX_PROFILE": "/dev/stderr"}],
    ids=["notice", "trace", "profile"],
)
def test_a_file_that_became_descriptor_2_is_not_stderr(succeed, variables, tmp_path):
    code = "assert create('own') == 2; os.write(2, b'mine'); multiply()"
    succeed(code, variables, preexec_fn=closing(2))
    assert (tmp_path / "own").read_text() == "mine"


def test_nor_is_it_when_the_library_is_loaded_later(succeed, tmp_path):
    code = f"""
        own = open("own", "w")
        assert own.fileno() == 2
        ctypes.CDLL("{LIBRARY}", ctypes.RTLD_GLOBAL)
        multiply()
    """
    succeed(code, BAD_SETTING | {"LD_PRELOAD": ""}, preexec_fn=closing(2))
    assert (tmp_path / "own").read_text() == ""


def test_notices_follow_a_redirected_stderr(succeed, tmp_path):
    succeed("create('log', 2); multiply()", BAD_SETTING)
    assert "BLASMUX_DEVICE_MEMORY" in (tmp_path / "log").read_text()


def test_a_notice_raises_no_sigpipe_and_keeps_errno(succeed):
    code = f"""
        multiply()
        ctypes.set_errno({errno.EDOM})
        assert invalid_call() == {errno.EDOM}
        assert not signal.pthread_sigmask(signal.SIG_BLOCK, [])
    """
    with broken_pipe() as stderr:
        succeed(code, {}, stderr=stderr)


def test_a_sigpipe_of_the_programs_own_stays_pending(succeed):
    code = """
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        invalid_call()
        assert not signal.sigpending()
        signal.raise_signal(signal.SIGPIPE)
        invalid_call()
        assert signal.sigpending() == {signal.SIGPIPE}
    """
    with broken_pipe() as stderr:
        succeed(code, {}, stderr=stderr)


def test_a_trace_whose_reader_left_raises_no_sigpipe_and_keeps_errno(succeed):
    code = f"""
        reader, writer = os.pipe()
        os.environ["BLASMUX_TRACE"] = f"/dev/fd/{{writer}}"
        multiply()
        os.close(reader)
        ctypes.set_errno({errno.EDOM})
        assert multiply() == multiply() == {errno.EDOM}
    """
    assert succeed(code, {}).stderr == "blasmux: BLASMUX_TRACE: the trace stops here: Broken pipe\n"


@pytest.mark.parametrize("variable", ["BLASMUX_TRACE", "BLASMUX_PROFILE"])
def test_a_limit_on_file_size_raises_no_signal(succeed, variable):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = succeed("multiply(); multiply()", {variable: "t"}, preexec_fn=limit)
    assert done.stderr.count("File too large") == done.stderr.count("\n") == 1


@pytest.mark.parametrize("variable", ["BLASMUX_TRACE", "BLASMUX_PROFILE"])
def test_a_relative_name_means_the_first_folder(succeed, variable, tmp_path):
    (tmp_path / "%p/inner").mkdir(parents=True)
    code = """
        os.chdir("inner")
        multiply()
        child = os.fork()
        multiply()
        if child:
            os.wait()
            print(child)
    """
    child = succeed(code, {variable: "out"}, cwd=tmp_path / "%p").stdout.strip()
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("out*")}
    assert files == {"%p/out", f"%p/out.{child}"}
