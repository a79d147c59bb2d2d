"""Prints how many threads a large product starts under a threadpoolctl limit of 1, and of 2."""

import os

import numpy as np
from threadpoolctl import threadpool_limits

a = np.ones((500, 500))
for limit in 1, 2:
    with threadpool_limits(limit):
        # A child has none of OpenBLAS's threads until a call needs them.
        if os.fork() == 0:
            assert (a @ a.copy() == len(a)).all()
            print(len(os.listdir("/proc/self/task")) > 1, flush=True)
            os._exit(0)
        os.wait()
