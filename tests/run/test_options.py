"""--strict, --trace and --profile=FILE."""

import signal
import subprocess
from pathlib import Path

import pytest
from harness import CLIENT, COMMAND, read_lines
from launching import PATIENCE, RUN, launch, python


def test_strict():
    words = ["--backend=faulty", CLIENT, 8, 1]
    assert launch([*RUN, *words], {"FAULTY_NO_DOUBLE": 1}).returncode == 0
    done = launch([*RUN, "--strict", *words], {"FAULTY_NO_DOUBLE": 1})
    assert done.returncode == 128 + signal.SIGABRT
    assert "BLASMUX_STRICT forbids" in done.stderr


@pytest.mark.parametrize("name", ["plain", "100%p %%d"])
def test_relative_names_hold_for_children_in_other_folders(name, tmp_path):
    folder = tmp_path / name
    (folder / "inner").mkdir(parents=True)
    script = ["sh", "-c", 'cd inner; "$0" 8 2; "$0" 4 1', CLIENT]
    for runs in 1, 2:
        assert launch([*RUN, "--trace", "t ", "--profile=p ", *script], cwd=folder).returncode == 0
        assert [line["m"] for line in read_lines(folder / "t")] == runs * [8, 8, 4]
        assert [row["calls"] for row in read_lines(folder / "p")] == [3]
    assert sorted(path.name for path in tmp_path.rglob("*")) == sorted([name, "inner", "p", "t"])


@pytest.mark.parametrize(("pattern", "parents"), [("t.%p", "t.{}"), ("t", "t")])
def test_each_process_of_a_fork_has_its_trace(pattern, parents, tmp_path):
    folder = tmp_path / "%p"
    folder.mkdir()
    program = python("""
        child = os.fork()
        multiply()
        if child:
            os.wait()
            print(os.getpid(), child)
    """)
    parent, child = launch([*RUN, "--trace", pattern, *program], cwd=folder).stdout.split()
    assert {path.name for path in folder.iterdir()} == {parents.format(parent), f"t.{child}"}


def test_the_profiles_file_sums_all_processes_and_has_only_rows(tmp_path):
    script = ["sh", "-c", '"$0" 100 3; "$0" 4 2; BLASMUX_BACKEND=cpu "$0" 2 1', CLIENT]
    words = [*RUN, "--backend=faulty", "--verify", "--profile=all", *script]
    done = launch(words, {"BLASMUX_PROFILE": "last"}, cwd=tmp_path)
    rows = {row["backend"]: row for row in read_lines(tmp_path / "all")}
    assert {backend: row["calls"] for backend, row in rows.items()} == {"faulty": 5, "cpu": 1}
    assert rows["faulty"]["bytes_moved"] == 3 * 8 * (3 * 100**2 + 2 * 4**2)
    assert read_lines(tmp_path / "last") == [rows["cpu"]]
    assert "profile: 6 calls" in done.stderr
    assert "GFLOP/s" not in done.stderr
    both = launch([*RUN, "--profile=all", "--profile", CLIENT, 4, 1], cwd=tmp_path)
    assert "dgemm" in both.stderr
    assert len(read_lines(tmp_path / "all")) == 1


def test_the_profile_of_a_program_that_is_killed(tmp_path):
    program = python("multiply(); os.kill(os.getpid(), 9)")
    assert launch([*RUN, "--profile=p", *program], cwd=tmp_path).returncode == 137
    assert [row["calls"] for row in read_lines(tmp_path / "p")] == [1]


def test_a_profile_on_standard_output_follows_the_programs(tmp_path):
    with open(tmp_path / "out", "w") as out:
        print("before", file=out, flush=True)
        launch([*RUN, "--profile=/dev/stdout", *python("multiply(); print('own')")], stdout=out)
    assert (tmp_path / "out").read_text().startswith('before\nown\n{"routine":"dgemm"')


def test_a_trace_into_a_named_pipe(tmp_path):
    launch(["mkfifo", "pipe"], cwd=tmp_path)
    with subprocess.Popen(["cat", "pipe"], cwd=tmp_path, stdout=subprocess.PIPE) as reader:
        try:
            assert launch([*RUN, "--trace=pipe", CLIENT, 4, 3], cwd=tmp_path).returncode == 0
            assert reader.communicate(timeout=PATIENCE)[0].count(b"dgemm") == 3
        finally:
            reader.kill()


@pytest.mark.parametrize("option", ["--trace", "--profile"])
@pytest.mark.parametrize("name", ["no/such", "no/%p", ".", "", pytest.param(5000 * "x", id="long")])
def test_a_file_that_cannot_be_written_is_refused_first(option, name, tmp_path):
    done = launch([*RUN, f"{option}={name}", "echo", "started"], cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert (f"{option}: cannot write {name}: " if name else "needs the name") in done.stderr


def test_a_value_without_its_equals_sign_is_explained(tmp_path):
    done = launch([*RUN, "--profile", "rows.json", "--", "echo"], cwd=tmp_path)
    assert (done.returncode, "only after =" in done.stderr) == (127, True)


def test_a_full_disk_is_told_and_keeps_the_status():
    done = launch([*RUN, "--profile=/dev/full", CLIENT, 4, 1, 7])
    assert done.returncode == 7
    assert "is incomplete: No space" in done.stderr


def test_variables_are_read_at_the_first_call(tmp_path):
    program = python("os.environ['BLASMUX_TRACE'] = 'own'; multiply()")
    assert launch([*RUN, *program], cwd=tmp_path).returncode == 0
    assert len(read_lines(tmp_path / "own")) == 1


@pytest.mark.parametrize(
    ("words", "choices"),
    [
        ("--st", "--strict"),
        ("--tr", "--trace"),
        ("--pro", "--profile"),
        ("--verify = op", "opencl"),
    ],
)
def test_completion(words, choices):
    script = Path(__file__).parents[2] / "packaging/completion.bash"
    line = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _blasmux "$1"'
    shown = ["bash", "-c", line + '; echo "${COMPREPLY[@]}"', script, COMMAND, "run"]
    assert launch([*shown, *words.split()]).stdout.split() == [choices]
