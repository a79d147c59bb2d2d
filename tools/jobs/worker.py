"""One job in a process of its own.

    worker.py JOB SCALE [install]

It does the work once for each line of its input, and prints a line of JSON with the seconds and a
sample of the answer. With `install`, it first calls blasmux.install(), after NumPy's import.
"""

import json
import sys
import time
import warnings

import numpy as np
from jobs import JOBS

SAMPLES = 500


def main() -> None:
    job, scale = JOBS[sys.argv[1]], float(sys.argv[2])
    if sys.argv[3:] == ["install"]:
        import blasmux

        blasmux.install()
    # Several jobs stop after a fixed number of steps, on purpose.
    warnings.filterwarnings("ignore", "(?s).*(converge|Maximum number of iterations)")
    work = job.make(np.random.default_rng(1), lambda size: 4 * max(2, round(size * scale / 4)))
    for _ in sys.stdin:
        start = time.perf_counter()
        answer = work()
        seconds = time.perf_counter() - start
        answer = np.asarray(answer)
        sample = answer.flat[np.random.default_rng(2).integers(answer.size, size=SAMPLES)]
        del answer
        numbers = [*sample.real.tolist(), *sample.imag.tolist()]
        print(json.dumps({"seconds": seconds, "answer": numbers}), flush=True)


if __name__ == "__main__":
    main()
