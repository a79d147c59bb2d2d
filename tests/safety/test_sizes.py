"""Sizes and offsets beyond a CPU library's integers."""

import pytest
from harness import COMMAND, need_backend, run
from programs import PROGRAMS, succeed

LARGEST_INTEGER = 2**12 - 1


def test_long_vectors_reach_a_narrow_library_in_pieces():
    length = 2**22 + 2**12 + 5
    done = succeed(
        "long_vectors",
        length,
        BLASMUX_BACKEND=f"cpu:{PROGRAMS / 'libnarrow_blas.so'}",
        BLASMUX_STRICT=1,
        BLASMUX_PRIVATE_LARGEST_INTEGER=LARGEST_INTEGER,
    )
    calls = [line.split() for line in done.stdout.splitlines()]
    for routine, elements in (("snrm2", length), ("saxpy", length), ("sgemv", length // 1024 + 1)):
        assert sum(int(n) for name, n in calls if name == "cblas_" + routine) == 2 * elements


def test_every_routine_is_right_in_pieces():
    done = run(COMMAND, "diff", "cpu", "--cases=8", BLASMUX_PRIVATE_LARGEST_INTEGER=24)
    assert done.returncode == 0, done.stdout + done.stderr


def test_long_vectors_pass_through_a_small_device():
    variables = {"BLASMUX_BACKEND": "faulty", "BLASMUX_DEVICE_MEMORY": "1M", "BLASMUX_STRICT": 1}
    succeed("long_vectors", 2**20 + 5, **variables)


@pytest.mark.parametrize("backend", ["cpu", "cpu:blis", "cpu:reference", "faulty"])
@pytest.mark.parametrize("trace", ["", "/dev/null"], ids=["short cut", "long way"])
def test_offsets_past_32_bits(backend, trace):
    need_backend(backend)
    succeed("far_offsets", BLASMUX_BACKEND=backend, BLASMUX_STRICT=1, BLASMUX_TRACE=trace)


def test_offsets_past_32_bits_on_a_device(device):
    only = ["dgemm"] if device == "opencl" else []
    succeed("far_offsets", *only, BLASMUX_BACKEND=device, BLASMUX_STRICT=1)
