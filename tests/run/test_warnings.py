"""`run` tells the user when large work went round blasmux. test_bypass.c has the limits."""

import os
import re

from launching import RUN, launch, python

WARNING = "no large work reached blasmux"
# More CPU time than a short program has on this machine.
LONG = 2.6 + 0.1 * os.cpu_count()
SOLVER = f"""
import os, numpy
a = numpy.random.rand(600, 600)
a[:3, :3] @ a[:3, :3]
while os.times().user < {LONG}:
    numpy.linalg.solve(a, a)
"""


def test_a_script_that_spends_its_time_in_numpys_lapack(wheel_python):
    done = launch([*RUN, "--no-lapack", wheel_python, "-c", SOLVER], {"OPENBLAS_NUM_THREADS": 1})
    assert done.returncode == 0
    assert done.stderr.count(WARNING) == done.stderr.count("\n") == 1


def test_verify_says_how_little_it_saw():
    copy = "process.cblas_dcopy(9, bytes(72), 1, ctypes.create_string_buffer(72), 1)"
    program = python(f"multiply(2); multiply(3); {copy}; compute({LONG})")
    done = launch([*RUN, "--backend=faulty", "--verify", *program])
    assert done.returncode == 0
    assert "3 calls compared" in done.stderr
    assert re.search(f"verify: saw very little .* {2 * 2**3 + 2 * 3**3} flops", done.stderr)


def test_no_warning_when_a_large_call_arrived_from_any_process():
    product, rest = python("multiply(); multiply(1000)"), python(f"multiply(); compute({LONG})")
    script = ["sh", "-c", '"$1" "$2" "$3" "$4" && "$5" "$6" "$7" "$8"', "sh", *product, *rest]
    done = launch([*RUN, *script])
    assert (done.returncode, done.stderr) == (0, "")


def test_no_warning_for_a_program_of_the_native_api():
    opening = 'assert process.bmx_open(b"cpu", ctypes.byref(ctypes.c_void_p())) == 0'
    done = launch([*RUN, *python(f"{opening}; multiply(); compute({LONG})")])
    assert (done.returncode, done.stderr) == (0, "")
