"""Signals reach a program under `run` as they would reach it alone."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest
from launching import PATIENCE, RUN, environment, launch, python

MARKER = signal.SIGRTMAX
CATCHABLE = sorted(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, MARKER})
LISTENER = f"""
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getpid(), flush=True)
while got := signal.sigtimedwait(signal.valid_signals(), {2 * PATIENCE}):
    print(got.si_signo, flush=True)
"""
SLEEPER = ["sh", "-c", f"echo $$; exec sleep {2 * PATIENCE}"]


def as_a_job():
    """In a group of its own, and with no signal ignored, as a shell starts it."""
    os.setpgrp()
    for number in CATCHABLE:
        signal.signal(number, signal.SIG_DFL)


class Job:
    """A process whose program first prints its own id."""

    def __init__(self, process):
        self.process, self.pid = process, process.pid
        self.program = self.read()

    def read(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0]
        return int(self.process.stdout.readline())

    def heard(self, marker=MARKER):
        """What else the listener got, up to a signal that `run` passes on after all others."""
        os.kill(self.pid, marker)
        return list(iter(self.read, marker))

    def wait_for_sleep(self):
        """Until then, the sleeper is a shell with handlers of its own."""
        until(lambda: Path(f"/proc/{self.program}/comm").read_text() == "sleep\n")
        until(lambda: state(self.program) == "S")

    def children(self):
        path = Path(f"/proc/{self.pid}/task/{self.pid}/children")
        return [int(pid) for pid in path.read_text().split()]

    def status(self):
        """It stays a zombie, so that nobody else can get the group's id before we clean up."""
        options = os.WEXITED | os.WNOHANG | os.WNOWAIT
        found = until(lambda: os.waitid(os.P_PID, self.pid, options))
        return found.si_status if found.si_code == os.CLD_EXITED else -found.si_status

    def stop_signal(self):
        found = until(lambda: os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WNOHANG))
        return found.si_status


@contextlib.contextmanager
def started(*words, prepare=as_a_job, stdin=subprocess.DEVNULL):
    options = {"stdin": stdin, "stdout": subprocess.PIPE, "bufsize": 0, "preexec_fn": prepare}
    with subprocess.Popen(words, env=environment(), **options) as process:
        try:
            yield Job(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(send):
    with started(*RUN, *python(LISTENER)) as job:
        for number in CATCHABLE:
            send(job.pid, number)
            assert [job.read(), *job.heard()] == [number]


def test_signals_to_the_group_and_to_run_in_turn():
    with started(*RUN, *python(LISTENER)) as job:
        for send in 10 * [os.killpg, os.killpg, os.kill]:
            send(job.pid, signal.SIGHUP)
            assert [job.read(), *job.heard(signal.SIGTERM)] == [signal.SIGHUP]


def test_a_burst_of_real_time_signals_keeps_its_count():
    with started(*RUN, *python(LISTENER)) as job:
        for send in 50 * [os.killpg, os.kill]:
            send(job.pid, signal.SIGRTMIN)
        assert job.heard() == 100 * [signal.SIGRTMIN]


def test_a_program_in_a_group_of_its_own_gets_the_jobs_signals():
    with started(*RUN, *python("os.setpgrp()" + LISTENER)) as job:
        os.killpg(job.pid, signal.SIGUSR1)
        assert [job.read(), *job.heard()] == [signal.SIGUSR1]


def test_the_witness_does_not_answer_to_our_name_nor_swallow_a_later_signal():
    with started(*RUN, *python(LISTENER)) as job:
        [witness] = set(job.children()) - {job.program}
        assert "blasmux" not in Path(f"/proc/{witness}/comm").read_text()
        assert "blasmux\0run" not in Path(f"/proc/{witness}/cmdline").read_text()
        assert launch(["sh", "-c", f"kill -USR1 {witness}"]).returncode == 0
        os.kill(job.pid, signal.SIGUSR1)
        assert job.heard() == [signal.SIGUSR1]
        os.kill(witness, signal.SIGKILL)
        os.kill(job.pid, signal.SIGUSR1)
        assert job.heard() == [signal.SIGUSR1]


def test_ctrl_c_ends_a_shells_loop():
    keyboard, terminal = pty.openpty()

    def on_the_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.setsid()
        os.close(os.open(os.ttyname(terminal), os.O_RDWR))

    loop = ["bash", "-c", 'for turn in 1; do "$@"; echo 0; done', "bash", *RUN, *SLEEPER]
    with started(*loop, prepare=on_the_terminal, stdin=terminal) as job:
        job.wait_for_sleep()
        # Bash goes on all the same if the signal comes before it waits.
        until(lambda: state(job.pid) == "S")
        os.write(keyboard, b"\x03")
        assert job.status() == -signal.SIGINT
        assert job.process.stdout.read() == b""
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize(
    ("number", "status"),
    [(signal.SIGINT, -2), (signal.SIGTERM, 143), (signal.SIGALRM, 142), (signal.SIGPIPE, 141)],
)
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_the_status_after_a_signal(send, number, status):
    with started(*RUN, *SLEEPER) as job:
        job.wait_for_sleep()
        send(job.pid, number)
        assert job.status() == status


def test_a_status_of_130_is_no_signal():
    assert launch([*RUN, "sh", "-c", "exit 130"]).returncode == 130


def test_killing_run_leaves_no_process():
    with started(*RUN, *SLEEPER) as job:
        children = job.children()
        os.kill(job.pid, signal.SIGKILL)
        until(lambda: all(state(pid) == "Z" for pid in children))


@pytest.mark.parametrize(
    ("number", "stopped", "continued"),
    [
        (signal.SIGTSTP, "group", "group"),
        (signal.SIGTSTP, "run", "run"),
        (signal.SIGTTIN, "group", "run"),
        (signal.SIGSTOP, "group", "run"),
        (signal.SIGSTOP, "program", "program"),
        (signal.SIGSTOP, "program", "group"),
    ],
)
def test_run_stops_and_goes_on_with_the_program(number, stopped, continued):
    with started(*RUN, *SLEEPER) as job:
        targets = {"group": -job.pid, "run": job.pid, "program": job.program}
        job.wait_for_sleep()
        for _ in range(2):
            os.kill(targets[stopped], number)
            assert job.stop_signal() == number
            until(lambda: state(job.program) == "T")
            os.kill(targets[continued], signal.SIGCONT)
            until(lambda: state(job.program) == state(job.pid) == "S")
        os.kill(job.pid, signal.SIGTERM)
        assert job.status() == 143


def test_ignored_and_blocked_signals_are_inherited():
    def prepare():
        for number in signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGRTMIN:
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGRTMAX})

    words = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    alone, under = (launch([*start, *words], preexec_fn=prepare) for start in ([], RUN))
    assert (under.returncode, under.stdout) == (0, alone.stdout)
