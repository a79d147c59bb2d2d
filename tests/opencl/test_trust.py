"""That CLBlast's bad parameters are replaced, and that a wrong kernel serves no call."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from harness import COMMAND, SYSTEM_LIBRARIES, read_lines
from standins import (
    BAD_SETS,
    BUILT,
    EARLY_CHANGE,
    need_opencl,
    on_opencl,
    products,
    selected,
    succeed,
)

WRONG_GEMM = {"under": ["wrong_kernel"], "WRONG_KERNEL": "Xgemm"}
WRONG_SYRK = {"under": ["wrong_kernel"], "WRONG_KERNEL": "XgemmLower"}
# Past the change of kernel in all of CLBlast's tables.
LARGE_GEMM = "sgemm:2048"


@pytest.fixture(autouse=True)
def opencl(own_cache):
    need_opencl()


def cache_folder():
    return Path(os.environ["XDG_CACHE_HOME"]) / "blasmux"


def verdicts_file():
    (file,) = cache_folder().iterdir()
    return file


def refuse_device():
    assert "failed its self-test" in products("ssyrk:20", **WRONG_SYRK).stderr


@pytest.mark.long
@pytest.mark.parametrize("name", BAD_SETS)
def test_products_are_exact_with_a_bad_set_forced(name):
    """Each routine and type is a program to compile, so long.py has the rest."""
    words = ["sgemm:200", "sgemm:600", "ssyrk:200:3", "dsyr2k:200", "ctrmm:600", "zherk:200"]
    succeed(products(*words, under=["forced_parameters"], FORCED_PARAMETERS=BAD_SETS[name]))


def test_a_bad_set_that_comes_after_the_first_call_is_replaced_too():
    words = ["sgemm:600", "ssyrk:200"]
    late = "force=" + BAD_SETS["oblong tiles"]
    forced = {"under": ["forced_parameters"], "FORCED_PARAMETERS": BAD_SETS["square tiles"]}
    succeed(products(*words, late, *words, **forced))


@pytest.mark.long
def test_a_wrong_large_kernel_is_caught_before_its_first_result(tmp_path):
    done = products(LARGE_GEMM, BLASMUX_STRICT=0, BLASMUX_TRACE=tmp_path / "t", **WRONG_GEMM)
    assert re.search("failed its self-test: CLBlast's sgemm .* Using the CPU", succeed(done).stderr)
    assert [line["backend"] for line in read_lines(tmp_path / "t")] == ["cpu"]


def test_a_refusal_is_fatal_when_strict_and_an_error_on_mats():
    for _ in "found", "recalled":
        done = on_opencl(BUILT / "native_product", **WRONG_SYRK)
        assert (done.returncode, "failed its self-test" in done.stdout) == (1, True)
    done = products("ssyrk:20")
    assert (done.returncode, done.stdout) == (-6, "")
    assert re.search("failed its self-test.*BLASMUX_STRICT", done.stderr)


def test_info_says_why_a_device_was_refused_until_the_file_is_deleted():
    refuse_device()
    done = on_opencl(COMMAND, "info")
    assert done.returncode == 1
    assert re.search("refused: the device failed its self-test: CLBlast's ssyrk", done.stdout)
    report = json.loads(on_opencl(COMMAND, "info", "--json").stdout)
    (backend,) = (one for one in report["backends"] if one["name"] == "opencl")
    (refusal,) = (one["refusal"] for one in backend["devices"] if "refusal" in one)
    assert not backend["works"]
    assert refusal in report["selected"][0]["problem"]
    Path(re.search(r"delete (.*)\)", refusal)[1]).unlink()
    assert selected()["works"]


def test_a_verdict_holds_only_for_the_kernels_that_earned_it(tmp_path):
    refuse_device()
    assert not selected(under=["forced_parameters"])["works"]
    assert selected(under=["forced_parameters"], FORCED_PARAMETERS=EARLY_CHANGE)["works"]
    assert selected(CLBLAST_BUILD_OPTIONS="-w")["works"]
    library = (SYSTEM_LIBRARIES / "libclblast.so.1").read_bytes()
    (tmp_path / "libclblast.so.1").write_bytes(library)
    assert not selected(LD_LIBRARY_PATH=tmp_path)["works"]
    (tmp_path / "libclblast.so.1").write_bytes(library.replace(b"// The ", b"// the ", 1))
    assert selected(LD_LIBRARY_PATH=tmp_path)["works"]


def test_a_replaced_set_keeps_its_refusal():
    forced = {"under": ["forced_parameters"], "FORCED_PARAMETERS": BAD_SETS["square tiles"]}
    both = WRONG_SYRK | forced | {"under": ["forced_parameters", "wrong_kernel"]}
    assert "failed its self-test" in products("ssyrk:20", **both).stderr
    assert not selected(**forced)["works"]


def test_a_lack_of_memory_is_no_verdict_and_a_pass_is_remembered():
    assert "planted" in succeed(products("ssyrk:20", under=["short_of_memory"])).stderr
    assert re.findall(r"(\S+) \w+ (passed|failed)", verdicts_file().read_text()) == [
        ("ssyrk-large", "passed")
    ]
    assert succeed(products("ssyrk:20", under=["short_of_memory"])).stderr == ""


def test_a_damaged_pass_vouches_for_nothing():
    succeed(products("ssyrk:20"))
    verdicts_file().write_text(verdicts_file().read_text()[:-3])
    refuse_device()


def test_a_device_is_tested_though_nothing_can_be_stored():
    cache_folder().parent.mkdir(exist_ok=True)
    cache_folder().touch()
    assert succeed(products("ssyrk:20")).stderr == ""
    refuse_device()


@pytest.mark.long
def test_diff_reaches_the_large_kernel():
    """The pass that is remembered lets the wrong kernel by."""
    succeed(products(LARGE_GEMM))
    done = on_opencl(COMMAND, "diff", "opencl", "--routine=sgemm", **WRONG_GEMM)
    assert (done.returncode, "FAILED sgemm" in done.stdout) == (1, True)
    command = shlex.split(re.search("blasmux diff .*", done.stdout)[0])[1:]
    assert on_opencl(COMMAND, *command, **WRONG_GEMM).returncode == 1
    succeed(on_opencl(COMMAND, *command))
