"""Running programs on `opencl`, under the stand-ins of this folder."""

import json
import sys
from pathlib import Path

import pytest
from harness import BUILD, COMMAND, need_backend, run

BUILT = BUILD / "tests/opencl"
RUSTICL = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}
TRANSPOSED_SET = (
    "Xgemm GEMMK=1 KREG=2 KWG=1 KWI=1 MDIMA=16 MDIMC=16 MWG=32 NDIMB=8 NDIMC=8 NWG={} "
    "SA=0 SB=0 STRM=0 STRN=0 VWM=2 VWN=1"
)
EARLY_CHANGE = "GemmRoutine XGEMM_MIN_INDIRECT_SIZE=512"
BAD_SETS = {
    "square tiles": f"{EARLY_CHANGE};{TRANSPOSED_SET.format(32)}",
    "oblong tiles": f"{EARLY_CHANGE};{TRANSPOSED_SET.format(16)}",
}


def on_opencl(*words, under=(), **variables):
    """Strict unless told otherwise, so that a success ran on the device."""
    preloaded = " ".join(str(BUILT / f"lib{name}.so") for name in under)
    usual = {"BLASMUX_BACKEND": "opencl", "BLASMUX_STRICT": 1, "LD_PRELOAD": preloaded}
    return run(*words, **usual | variables)


def products(*words, **variables):
    script = Path(__file__).parent / "products.py"
    return on_opencl(sys.executable, script, BUILD / "libblasmux.so", *words, **variables)


def succeed(done):
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def selected(**variables):
    return json.loads(on_opencl(COMMAND, "info", "--json", **variables).stdout)["selected"][0]


def need_opencl(**variables):
    """The machine's own driver must work. One that the variables name may be missing."""
    if not variables:
        return need_backend("opencl")
    found = selected(**variables)
    if not found["works"]:
        pytest.skip(found["problem"])
