"""A program may load and unload libraries, on any thread, as it does alone."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, COMMAND, run

BUILT = BUILD / "tests/guest"
WALKING = Path(__file__).with_name("walking.py")


@pytest.fixture
def play(tmp_path):
    """Under `run` if there are options."""
    for name, built in ("first", "module"), ("second", "module"), ("broken", "broken_module"):
        shutil.copy(BUILT / f"lib{built}.so", tmp_path / f"{name}.so")

    def outcome(scene, *options, preloaded=""):
        words = [COMMAND, "run", *options, "--"] if options else []
        script = f'LD_PRELOAD="$LD_PRELOAD {preloaded}" exec "$@"'
        words += ["sh", "-c", script, "-", BUILT / "loading", scene]
        done = run(*words, cwd=tmp_path, timeout=60, BLASMUX_PRIVATE_MIN_KEPT=1)
        assert done.returncode == 0, done.stderr
        return done

    return outcome


@pytest.mark.parametrize(
    "scene, option",
    [
        ("first call beside a constructor", "--backend=auto"),
        ("start beside a constructor", "--backend=faulty"),
        ("call beside a relocation", "--keep --backend=faulty"),
        ("first call in dlclose", "--backend=auto"),
        ("closed global LAPACK", "--backend=auto"),
        ("variable after a failed load", "--backend=auto"),
    ],
)
def test_as_alone(play, scene, option):
    assert play(scene, *option.split()).stdout == play(scene).stdout != ""


def test_a_bad_argument_at_exit_runs_no_constructor_again(play):
    done = play("bad argument at exit", "--backend=auto", preloaded="./first.so ./second.so")
    assert done.stderr.count("illegal value") == 2 and "constructor" not in done.stdout


@pytest.mark.parametrize(
    "scene",
    [
        "handler after a failed load",
        "exit during a start",
        "exit during a call",
        "fork beside two first calls",
    ],
)
def test_while_a_device_is_busy(play, scene):
    assert "goes on" in play(scene, "--backend=faulty").stdout


@pytest.mark.parametrize("way", ["run", "install"])
def test_python_may_open_a_library_while_it_walks_them(wheel_python, way):
    words = [COMMAND, "run"] if way == "run" else []
    done = run(*words, wheel_python, WALKING, way, PYTHONPATH=BUILD / "python", timeout=60)
    assert done.returncode == 0, done.stderr
