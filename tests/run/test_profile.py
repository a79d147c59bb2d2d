"""What --profile says of the wall time."""

import re

from harness import CLIENT, COMMAND, run


def profile(*words, **variables):
    done = run(COMMAND, "run", "--profile", *words, **variables)
    assert done.returncode == 0
    shares, _, reasons = done.stderr.partition("that stayed on the CPU")
    wall = float(re.search(r"^wall time: (\S+) s$", shares, re.MULTILINE)[1])
    return wall, percentages(shares), percentages(reasons), done.stderr


def percentages(text):
    return {what: float(share) for share, what in re.findall(r"([\d.]+)%  (.*)", text)}


def test_the_shares_make_up_the_wall_time():
    script = '"$0" 200 2; sleep 0.3'
    wall, shares, reasons, text = profile("--backend=faulty", "sh", "-c", script, CLIENT)
    seconds = float(text.splitlines()[1].split()[3])
    assert abs(shares["dgemm on faulty:0"] - 100 * seconds / wall) < 0.3
    assert abs(sum(shares.values()) - 100) < 0.8
    assert next(share for what, share in shares.items() if "outside" in what) > 29 / wall
    assert not reasons


def test_it_names_the_cpu_library_and_why_calls_stayed_there():
    _, shares, reasons, text = profile("--backend=cpu,cuda:99", CLIENT, 1000, 3)
    assert re.search(r"^cpu:0 is OpenBLAS \d", text, re.MULTILINE)
    assert list(reasons.values()) == [shares["dgemm on cpu:0"]] or len(reasons) > 1
    assert sum(int(what.split()[0]) for what in reasons) == 3
