"""Prints how long pip's OpenBLAS spins: at first, while our threads work, and afterwards."""

import ctypes
import subprocess
import time
from pathlib import Path

import numpy as np
from scipy.linalg import blas

mappings = Path("/proc/self/maps").read_text().splitlines()
mapping = next(line for line in mappings if "openblas64" in line).split()
symbols = subprocess.check_output(["nm", mapping[-1]], text=True).split()
offset = int(symbols[symbols.index("thread_timeout") - 2], 16)
timeout = ctypes.c_uint.from_address(int(mapping[0].split("-")[0], 16) + offset)


def first_change(action):
    before, deadline = timeout.value, time.monotonic() + 60
    while (now := timeout.value) == before and time.monotonic() < deadline:
        action()
    return now


x, y = np.ones(16 << 16), np.zeros(1 << 16)
print(timeout.value, first_change(lambda: blas.dcopy(x, y, incx=16)), end=" ")
time.sleep(0.1)
print(first_change(lambda: time.sleep(0.01)) if timeout.value < 2**20 else timeout.value)
