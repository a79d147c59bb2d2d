"""Many more Mats than the device holds."""

import re
import shutil

import pytest
from harness import BUILD, run

MANY_MATS = BUILD / "tests/many_mats"
ROWS = 512
MATS_PER_MIB = 2**20 // (8 * ROWS)


def evict(*words, mebibytes=1):
    cap = f"{mebibytes}M"
    done = run(*words, BLASMUX_BACKEND="faulty", BLASMUX_STRICT=1, BLASMUX_DEVICE_MEMORY=cap)
    assert done.returncode == 0, done.stderr
    return done


def instructions_per_mat(folder, count, lent, mebibytes):
    counter = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/counts"]
    done = evict(*counter, MANY_MATS, count, ROWS, lent, mebibytes=mebibytes)
    assert int(done.stdout) >= count * ROWS * 8, "not every Mat was evicted"
    return int(re.search(r"Collected : (\d+)", done.stderr)[1]) / count


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
@pytest.mark.parametrize(
    ("lent", "mebibytes"),
    [(0, 1), (0, 4), (1900, 1)],
    ids=["few fit", "half of them fit", "loans fill the device"],
)
def test_the_work_for_each_mat_does_not_grow_with_their_number(tmp_path, lent, mebibytes):
    few = instructions_per_mat(tmp_path, 2 * MATS_PER_MIB, lent // 4, 1)
    many = instructions_per_mat(tmp_path, 8 * MATS_PER_MIB, lent, mebibytes)
    assert many < 1.2 * few


def test_threads_evict_each_others_mats_while_one_forks():
    """The program checks its own sums."""
    assert int(evict(MANY_MATS, 2000, ROWS, 50, 4).stdout) > 2**20
