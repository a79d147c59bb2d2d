"""The checks of `opencl` that are too long for every build. docs/opencl.md lists them."""

import os
import random
import re
import shutil
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from harness import COMMAND, read_lines  # noqa: E402
from standins import (  # noqa: E402
    BAD_SETS,
    RUSTICL,
    need_opencl,
    on_opencl,
    products,
    selected,
    succeed,
)
from tables import sets_of  # noqa: E402

SEED, SAMPLES = int(os.getenv("TABLE_SEED", "1")), int(os.getenv("TABLE_SAMPLES", "6"))
LEVEL_3_KERNELS = "Xgemm", "XgemmDirect", "Copy", "Pad", "Transpose", "Padtranspose"
INVALID_WORK_GROUP_SIZE = -54
KERNEL_LISTS = "backends/kernels/arguments.h", "include/blasmux/backend/steps.h"


def forced(sets):
    return {"under": ["forced_parameters"], "FORCED_PARAMETERS": sets}


@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize("name", BAD_SETS)
def test_bad_sets(name, letter):
    need_opencl()
    routines = ["gemm", "symm", "trmm", "syrk", "syr2k"]
    routines += ["hemm", "herk", "her2k"] if letter in "cz" else []
    words = [f"{letter}{routine}:{size}:5" for routine in routines for size in (200, 600)]
    succeed(products(*words, **forced(BAD_SETS[name])))


@pytest.mark.parametrize("size", [100, 520])
@pytest.mark.parametrize("name", BAD_SETS)
def test_bad_sets_in_batches(name, size):
    """Only a GPU's batches go to CLBlast."""
    need_opencl()
    words = ["diff", "opencl", "--routine=gemm_batch", f"--size={size}", "--cases=2"]
    succeed(on_opencl(COMMAND, *words, POSE_AS_GPU=1, **forced(BAD_SETS[name])))
    verdicts = "".join(f.read_text() for f in Path(os.environ["XDG_CACHE_HOME"]).glob("blasmux/*"))
    assert f"gemm_batch-{'large' if size > 512 else 'small'}" in verdicts


@pytest.mark.parametrize("number", range(SAMPLES))
@pytest.mark.parametrize("letter", "sdcz")
def test_tables(letter, number):
    need_opencl()
    draw = random.Random(f"{SEED} {letter} {number}")
    sets = ["GemmRoutine XGEMM_MIN_INDIRECT_SIZE=256"]
    for kernel in LEVEL_3_KERNELS:
        chosen = draw.choice(sets_of(kernel, letter))
        sets.append(" ".join([kernel, *(f"{name}={value}" for name, value in chosen.items())]))
    print(*sets, sep="\n")
    update = draw.choice(["syrk", "syr2k"] + (["herk", "her2k"] if letter in "cz" else []))
    # 256 needs no padding, which takes other kernels.
    words = [f"{letter}{word}" for word in ("gemm:128:4", "gemm:256:4", f"{update}:256:4")]
    done = products(*words, **forced(";".join(sets)))
    if f"failed with code {INVALID_WORK_GROUP_SIZE}." in done.stderr:
        pytest.skip("these sets need larger work groups than the device has")
    succeed(done)


def other_driver(name, folder):
    """The variables that leave it the only one."""
    if name == "rusticl":
        return RUSTICL
    library = Path(os.getenv("INTEL_OPENCL", "/opt/intel/oneapi/compiler/latest/lib"))
    (folder / "intel.icd").write_text(f"{library}/libintelocl.so\n")
    return {"OCL_ICD_VENDORS": folder, "LD_LIBRARY_PATH": library}


@pytest.mark.parametrize("name", ["rusticl", "intel"])
def test_other_drivers(name, tmp_path):
    driver = other_driver(name, tmp_path)
    need_opencl(**driver)
    assert selected(**driver)["library"] != selected().get("library")
    for words, cap in ([], ""), (["--seed=2", "--cases=24"], "1M"):
        done = on_opencl(
            COMMAND, "diff", "opencl", *words, timeout=3600, BLASMUX_DEVICE_MEMORY=cap, **driver
        )
        print(succeed(done).stdout.splitlines()[-1])


def own_kernels():
    headers = (Path(__file__).parents[2] / name for name in KERNEL_LISTS)
    text = "".join(header.read_text() for header in headers).replace("\\\n", "")
    lists = re.findall(r"#define EACH_(?:SPARSE_)?KERNEL\(X\)(.*)", text)
    return set(re.findall(r"X\((\w+)\)", "".join(lists)))


SPARSE = "csrmv,csrmm,csrgemm,csr2csc,dense2csr,csr2dense,csrdiag"
HELPERS = "laset,lacpy,convert,geadd,divide,lange_max,lange_one,lange_inf,larfg,larf"
VECTORS = "rscal,rot,rotm,dsdot,nrm2,asum,iamax"
TRIANGLES = "gbmv,sbmv,hbmv,trmv,tbmv,tpmv,trsv,tbsv,tpsv,trsm"
BATCHES = "gemv_batch,gemm_batch,trsm_batch"
# These reach every kernel. The types s and z between them take each branch of the source.
OCLGRIND_RUNS = [
    (f"{SPARSE},{HELPERS},{VECTORS},{TRIANGLES},{BATCHES}", "--size=9", "--cases=2"),
    ("geadd,lange_one,trmv,tpsv,csrmv,dense2csr", "--size=66", "--cases=3"),
    ("nrm2", "--cases=24"),
    ("getrs", "--size=9", "--cases=8"),
]
EMULATING = {"BLASMUX_EMULATE": "f32", "BLASMUX_PRIVATE_MIN_EMULATED": 6}


def test_oclgrind(tmp_path):
    """Without --uninitialized, which takes a buffer that is written in parts for undefined."""
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    log, launched = tmp_path / "log", set()
    oclgrind = ["oclgrind", "--check-api", "--data-races", "--log", log]
    for routines, *sizes in OCLGRIND_RUNS:
        words = ["diff", "opencl", "--type=sz", f"--routine={routines}", *sizes]
        done = on_opencl(*oclgrind, "--inst-counts", COMMAND, *words, timeout=3600)
        assert log.read_text()[:3000] == ""
        launched |= set(re.findall(r"for kernel '(\w+)'", succeed(done).stdout))
        print(done.stdout.splitlines()[-1])
    # --inst-counts overruns its own table on this run, so the trace shows the other two kernels.
    words = ["diff", "opencl", "--type=sc", "--routine=gemm", "--size=9", "--cases=12"]
    trace = tmp_path / "trace"
    succeed(on_opencl(*oclgrind, COMMAND, *words, timeout=3600, BLASMUX_TRACE=trace, **EMULATING))
    assert log.read_text()[:3000] == ""
    assert {"emulated", "redone"} <= {key for line in read_lines(trace) for key in line}
    assert own_kernels() - launched == {"split_factor", "unscale_product"}
    assert len(own_kernels()) > 30
