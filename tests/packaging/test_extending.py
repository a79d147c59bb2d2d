"""That a backend needs only what docs/extending.md asks for."""

import json

from harness import COMMAND, problem_of, run


def test_the_minimal_backend_passes_diff_and_its_sparse_routines_are_skipped():
    done = run(COMMAND, "diff", "minimal", "--type=d", "--cases=6", "--json")
    assert done.returncode == 0, done.stdout
    routines = json.loads(done.stdout)["backends"][0]["routines"]
    assert {"dgemm", "dtrsm", "ddot", "dlarfg"} <= routines.keys()
    assert "dcsrmv" not in routines


def test_bench_does_without_a_vendor():
    words = [COMMAND, "bench", "dgemm", "--backend=minimal", "--size=16"]
    assert run(*words).returncode == 0
    done = run(*words, "--peer=vendor")
    assert done.returncode == 2
    assert "no vendor's library" in done.stderr


def test_a_missing_slot_is_named():
    assert "incomplete.so lacks start" in problem_of("incomplete")
