"""sharing.py LIBRARY WHEN: NumPy's calls while PyTorch or CuPy captures a CUDA graph.

WHEN says whether the device is `cold` or `warm` at the first of them, or if they come from another
`thread`. With `idle`, our pool gives its memory back during the capture.
"""

import sys
import threading
import time

import numpy as np

library, when = sys.argv[1:]
results = []


def multiply():
    for n in 300, 3000:
        a = np.full((n, n), 1.5)
        results.append(bool((a @ (a + 1) == 3.75 * n).all() and a[0] @ a[1] == 2.25 * n))
    a = np.eye(1500) + 1
    factor, (q, r) = np.linalg.cholesky(a), np.linalg.qr(a)
    values, vectors = np.linalg.eigh(a)
    products = factor @ factor.T, q @ r, a @ np.linalg.solve(a, a), vectors * values @ vectors.T
    results.append(all(np.allclose(product, a) for product in products))


def multiply_meanwhile():
    if when == "thread":
        thread = threading.Thread(target=multiply)
        thread.start()
        thread.join()
    elif when == "idle":
        np.ones((8000, 8000)) @ np.ones((8000, 8000))
        before = free_memory()
        time.sleep(4)
        assert free_memory() - before > 2**29
        multiply()
    else:
        multiply()


if when == "warm":
    np.ones((100, 100)) @ np.ones((100, 100))

if library == "torch":
    import torch

    def free_memory():
        return torch.cuda.mem_get_info()[0]

    x, graph = torch.zeros(8, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
        multiply_meanwhile()
        x *= 2
    graph.replay()
    graph.replay()
else:
    import cupy

    x, stream = cupy.zeros(8), cupy.cuda.Stream(non_blocking=True)
    x += 0
    x *= 1
    with stream:
        stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        x += 1
        multiply_meanwhile()
        x *= 2
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        stream.synchronize()

multiply()
print(x.tolist() == 8 * [6], results == 6 * [True])
