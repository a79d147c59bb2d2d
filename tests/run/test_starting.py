"""Programs start under `run` as they do alone, and find the same descriptors."""

import os
import select
import subprocess
from pathlib import Path

import pytest
from harness import CLIENT
from launching import PATIENCE, RUN, broken_pipe, closing, environment, launch, python


@pytest.mark.parametrize("closed", [(), (0,), (1,), (2,), (0, 1, 2)])
def test_closed_streams_stay_closed_and_no_descriptor_is_added(closed, tmp_path):
    program = python("""
        found = sorted(descriptors())
        multiply()
        open("found", "w").write(str(found))
    """)
    options = ["--backend=faulty", "--verify", "--trace=t", "--profile=p"]
    done = launch([*RUN, *options, *program], cwd=tmp_path, preexec_fn=closing(*closed))
    assert done.returncode == 0
    assert (tmp_path / "found").read_text() == str(sorted({0, 1, 2} - set(closed)))
    assert [(tmp_path / name).read_text().count("\n") for name in "tp"] == [1, 1]


def test_verify_with_stderr_closed():
    words = [*RUN, "--backend=faulty", "--verify", CLIENT, 8, 1]
    assert launch(words, preexec_fn=closing(2)).returncode == 0


@pytest.mark.parametrize(
    ("words", "status"),
    [(["sh", "-c", "exit 7"], 7), (["--profile", CLIENT, 8, 1], 0), (["no-such-program"], 127)],
)
def test_a_broken_stderr_does_not_change_the_status(words, status):
    with broken_pipe() as stderr:
        assert launch([*RUN, *words], stderr=stderr).returncode == status


def test_a_pipe_ends_when_the_program_closes_it():
    reader, writer = os.pipe()
    program = python(f"os.close(1); os.close({writer}); sys.stdin.read()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pass_fds": [writer]}
    with subprocess.Popen([*RUN, *program], env=environment(), **pipes) as process:
        os.close(writer)
        for end in process.stdout.fileno(), reader:
            assert select.select([end], [], [], PATIENCE)[0]
            assert os.read(end, 1) == b""
        assert process.poll() is None
    os.close(reader)


def test_a_script_without_a_first_line_goes_to_the_shell(tmp_path):
    script = tmp_path / "script"
    script.write_text('echo "$1"; exit 5\n')
    assert launch([*RUN, script]).returncode == 126
    script.chmod(0o755)
    done = launch([*RUN, script, "a b"])
    assert (done.returncode, done.stdout) == (5, "a b\n")


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    program = tmp_path_factory.mktemp("asan") / "client"
    source = Path(__file__).parents[1] / "fixtures/client.c"
    subprocess.run(["gcc", "-fsanitize=address", source, "-o", program, "-lblas"], check=True)
    return program


@pytest.mark.parametrize(
    ("wrapper", "variables"),
    [
        ([], {}),
        (["sh", "-c", '"$@"', "sh"], {}),
        ([], {"ASAN_OPTIONS": "atexit=1"}),
        (["env", "ASAN_OPTIONS=atexit=1"], {}),
    ],
)
def test_a_program_with_address_sanitizer(sanitized, wrapper, variables):
    done = launch([*RUN, "--profile", *wrapper, sanitized, 200, 2], variables)
    assert done.returncode == 0, done.stderr
    assert "libasan" in done.stdout
    assert ["dgemm", "cpu:0", "2"] in [line.split()[:3] for line in done.stderr.splitlines()]
    assert ("exit stats" in done.stderr) == ("atexit" in str([wrapper, variables]))


def test_a_program_with_default_options_of_its_own(tmp_path):
    source = 'const char *__asan_default_options(void) { return "atexit=1"; } int main(void) {}'
    words = ["gcc", "-fsanitize=address", "-xc", "-", "-o", tmp_path / "own"]
    subprocess.run(words, input=source, text=True, check=True)
    done = launch([*RUN, tmp_path / "own"])
    assert done.returncode == 0
    assert "exit stats" in done.stderr
