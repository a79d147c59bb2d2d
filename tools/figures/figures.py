#!/usr/bin/env python3
"""Measures the figures of docs/performance.md on an NVIDIA GPU, and prints them as Markdown."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

Result = dict[str, Any]
NVBLAS_SETTINGS = [(tile, pins) for tile in (2048, 4096, 8192) for pins in (True, False)]
# Without pinning NVBLAS loses at every size from 2048, so the long runs leave that out.
PINNED_SETTINGS = NVBLAS_SETTINGS[::2]
SHAPES = {
    "square": "dgemm",
    "tall": "dgemm -n 64 -k 64",
    "flat": "dgemm -m 16",
    "matrix-vector": "dgemv",
    "vector": "ddot",
}
NUMPY_SCRIPT = """
import time, numpy
a, b = numpy.random.default_rng(1).standard_normal((2, 8192, 8192))
times = []
for _ in range(4):
    start = time.perf_counter()
    c = a @ b
    times.append(time.perf_counter() - start)
assert abs(c[5, 7] - sum(a[5] * b[:, 7])) < 1e-9
print(times[0], sorted(times[1:])[1])
"""


@dataclass
class Setup:
    command: Path
    nvblas: str
    scratch: Path

    def bench(self, words: str, **variables: str) -> list[Result]:
        done = subprocess.run(
            [str(self.command), "bench", *words.split(), "--json"],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"bench {words} failed:\n{done.stderr}")
        # NVBLAS prints to standard output.
        results: list[Result] = json.loads(done.stdout[done.stdout.index('{"results"') :])[
            "results"
        ]
        return results

    def race(self, section: str) -> list[Result]:
        program = self.command.with_name("handwritten-peers")
        lines = subprocess.check_output([program, section], text=True).splitlines()
        return [json.loads(line) for line in lines]

    def beside_nvblas(
        self, words: str, settings: list[tuple[int, bool]], **variables: str
    ) -> list[list[str]]:
        """For each size, the run in which NVBLAS did best. It reads its settings only once."""
        best: dict[int, tuple[Result, Result, str]] = {}
        file = self.scratch / "nvblas.conf"
        for tile, pins in settings:
            file.write_text(
                f"NVBLAS_CPU_BLAS_LIB libopenblas.so.0\nNVBLAS_GPU_LIST 0\nNVBLAS_TILE_DIM {tile}\n"
                f"NVBLAS_LOGFILE {os.devnull}\n{'NVBLAS_AUTOPIN_MEM_ENABLED' if pins else ''}\n"
            )
            line = f"{words} --backend cuda --peer {self.nvblas}"
            results = self.bench(line, NVBLAS_CONFIG_FILE=str(file), **variables)
            for ours, theirs in zip(results[::2], results[1::2], strict=True):
                if ours["n"] not in best or theirs["seconds"] < best[ours["n"]][1]["seconds"]:
                    best[ours["n"]] = ours, theirs, f"{tile}{', pinned' if pins else ''}"
        return [[*compared(ours, theirs), note] for ours, theirs, note in best.values()]


def ms(result: Result) -> str:
    return f"{result['seconds'] * 1e3:.4g}"


def compared(ours: Result, theirs: Result) -> list[str]:
    return [ours["routine"], str(ours["n"]), ms(ours), ms(theirs), f"{theirs['speedup']:.3g}"]


def table(heading: str, rows: Iterable[list[str]]) -> None:
    columns = heading.split("|")
    for row in chain([columns, ["---"] * len(columns)], rows):
        print("| " + " | ".join(row) + " |", flush=True)
    print(flush=True)


BESIDE_NVBLAS = "routine|n|blasmux, ms|NVBLAS, ms|speed-up|NVBLAS's best tile"


def gemm(setup: Setup) -> None:
    sweeps = [f"{routine} --size 512:8192 --repeat 5" for routine in ("dgemm", "sgemm")]
    table(
        BESIDE_NVBLAS, (r for words in sweeps for r in setup.beside_nvblas(words, NVBLAS_SETTINGS))
    )


def level3(setup: Setup) -> None:
    routines = "dsymm", "dsyrk", "dsyr2k", "dtrmm", "dtrsm", "zgemm"
    runs = [f"{routine} --size 8192 --repeat 3" for routine in routines]
    table(
        BESIDE_NVBLAS,
        (r for words in runs for r in setup.beside_nvblas(words, PINNED_SETTINGS)),
    )


def large(setup: Setup) -> None:
    words = "dgemm --size 16384 --repeat 3"
    table(
        BESIDE_NVBLAS, setup.beside_nvblas(words, PINNED_SETTINGS[1:], BLASMUX_DEVICE_MEMORY="2G")
    )
    ours, resident = setup.bench(f"{words} --backend cuda --peer resident")
    table("routine|n|host arrays, ms|resident cuBLAS, ms|ratio", [compared(ours, resident)])


def resident(setup: Setup) -> None:
    runs = [("cuda", f"{name} --size 4096") for name in ("sgemm", "dgemm", "zherk")]
    runs += [("cuda", f"{name} --size {2**26}") for name in ("daxpy", "ddot", "dnrm2", "idamax")]
    runs += [("opencl:gpu", f"{name} --size 4096") for name in ("sgemm", "dgemm", "dtrsm")]
    runs += [("opencl:gpu", f"{name} --size 8192") for name in ("dgemv", "dtrmv", "dtrsv")]
    rows = (
        [
            backend,
            *compared(*setup.bench(f"{words} --backend {backend} --mode resident --repeat 5")),
        ]
        for backend, words in runs
    )
    table("backend|routine|n|blasmux, ms|vendor, ms|speed-up", rows)


def overhead(setup: Setup) -> None:
    results = setup.bench("overhead")
    rows = [
        [ours["routine"], str(ours["n"])]
        + [f"{result['seconds'] * 1e9:.1f}" for result in (ours, vendor)]
        + [f"{1 / vendor['speedup']:.2f}"]
        for ours, vendor in zip(results[::2], results[1::2], strict=True)
    ]
    table("routine|n|blasmux, ns|OpenBLAS, ns|ratio", rows)


def numpy(setup: Setup) -> None:
    rows = []
    for name, prefix in (
        ("python", []),
        ("blasmux run -- python", [str(setup.command), "run", "--"]),
    ):
        start = time.perf_counter()
        output = subprocess.check_output([*prefix, sys.executable, "-c", NUMPY_SCRIPT], text=True)
        whole = time.perf_counter() - start
        first, later = map(float, output.split())
        rows.append([name, f"{later * 1e3:.0f}", f"{first * 1e3:.0f}", f"{whole:.2f}"])
    table("command|a @ b, ms|the first one, ms|whole script, s", rows)


def sweep_shapes(setup: Setup) -> Iterator[list[str]]:
    for shape, words in SHAPES.items():
        peers = "--backend auto --peer vendor --peer cuda --peer opencl:gpu"
        quick = 2048 if shape == "square" else 8192
        results = setup.bench(f"{words} --size 8:{quick} {peers} --repeat 61")
        if quick < 8192:
            results += setup.bench(f"{words} --size 4096,8192 {peers} --repeat 1")
        for at in range(0, len(results), 4):
            ours, cpu, *devices = (result["seconds"] for result in results[at : at + 4])
            size = max(results[at]["m"] * (shape != "flat"), results[at]["n"] * (shape != "tall"))
            times = [f"{seconds * 1e6:.4g}" for seconds in (ours, cpu, *devices)]
            ratios = [f"{ours / min(cpu, *devices):.2f}", f"{ours / cpu:.2f}"]
            yield [shape, str(size), *times, *ratios]


def auto(setup: Setup) -> None:
    heading = "shape|size|auto, us|CPU, us|cuda, us|opencl, us|over the best|over the CPU"
    table(heading, sweep_shapes(setup))


def raced(results: list[Result], scale: float) -> Iterator[list[str]]:
    for result in results:
        times = [f"{result[side] * scale:.4g}" for side in ("ours", "theirs")]
        yield [result["name"], *times, f"{result['theirs'] / result['ours']:.3g}"]


def chains(setup: Setup) -> None:
    table("work|blasmux, us|cuBLAS, us|speed-up", raced(setup.race("dense"), 1e6))


def recast(setup: Setup) -> None:
    rows: dict[str, list[str]] = {}
    for result in setup.race("level3"):
        routine = result["name"].split()[0]
        rows.setdefault(routine, [routine]).append(f"{result['theirs'] / result['ours']:.2f}")
    table("routine|1024|2048|4096|8192", rows.values())


def batches(setup: Setup) -> None:
    runs = [f"{name}_batch --size 32 --batch 1000" for name in ("sgemm", "dgemm", "dgemv", "dtrsm")]
    runs += [f"gemm_{half} --size 8192 --repeat 9" for half in ("f16", "bf16")]
    rows = (compared(*setup.bench(f"{words} --backend cuda")) for words in runs)
    table("routine|n|blasmux, ms|cuBLAS, ms|speed-up", rows)


def beside_python(setup: Setup, peer: str, size: int, names: list[str]) -> Iterator[list[str]]:
    """Neither side has a preconditioner. Our bicgstab is timed beside their cg."""
    script = Path(__file__).with_name("sparse_peer.py")
    theirs = [name for name in names if name != "bicgstab"]
    output = subprocess.check_output([sys.executable, script, peer, str(size), *theirs], text=True)
    seconds = dict(zip(theirs, map(float, output.split()), strict=True))
    for name in names:
        words = f"{name} --size {size} --repeat 5 --backend {'cuda' if peer == 'cupy' else 'cpu'}"
        [ours] = setup.bench(words + (" --precond none" if "cg" in name else ""))
        other = seconds["cg" if name == "bicgstab" else name]
        yield [
            name,
            str(ours["m"]),
            ms(ours),
            f"{other * 1e3:.4g}",
            f"{other / ours['seconds']:.3g}",
        ]


def sparse(setup: Setup) -> None:
    table("work|blasmux, ms|cuSPARSE, ms|speed-up", raced(setup.race("sparse"), 1e3))
    runs = (8_000_000, ["cg", "bicgstab"]), (30_000, ["cg"])
    rows = (row for size, names in runs for row in beside_python(setup, "cupy", size, names))
    table("method|rows|blasmux, ms|CuPy's cg, ms|speed-up", rows)


def scipy(setup: Setup) -> None:
    names = ["spmv", "spgemm", "cg"]
    rows = (row for n in (30_000, 1_000_000) for row in beside_python(setup, "scipy", n, names))
    table("routine|rows|blasmux, ms|SciPy, ms|speed-up", rows)


def main() -> None:
    every: list[Callable[[Setup], None]] = [gemm, level3, large, resident, overhead, numpy, auto]
    every += [chains, recast, batches, sparse, scipy]
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--command", type=Path, default=Path("build/tools/blasmux"))
    parser.add_argument("--nvblas", default="/usr/local/cuda/lib64/libnvblas.so")
    parser.add_argument("--plot", type=Path, help="also draw dgemm beside its peers in this SVG")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no section is called {unknown.pop()}; they are {', '.join(sections)}")
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(options.command, options.nvblas, Path(scratch))
        for name in options.sections or sections:
            print(f"## {name}\n")
            sections[name](setup)
        if options.plot:
            setup.beside_nvblas("dgemm --size 512 --repeat 1", [(2048, True)])
            subprocess.run(
                [
                    str(setup.command),
                    "bench",
                    "dgemm",
                    "--backend=cuda",
                    "--size=256:8192",
                    "--repeat=5",
                ]
                + [
                    "--peer=vendor",
                    "--peer",
                    setup.nvblas,
                    "--format=svg",
                    "-o",
                    str(options.plot),
                ],
                env=os.environ | {"NVBLAS_CONFIG_FILE": str(setup.scratch / "nvblas.conf")},
                check=True,
            )


if __name__ == "__main__":
    main()
