"""Memory, under drivers that take the liberties that OpenCL allows."""

import json

import pytest
from harness import COMMAND
from standins import BUILT, EARLY_CHANGE, RUSTICL, need_opencl, on_opencl, products, succeed


@pytest.fixture
def shared_memory(own_cache):
    need_opencl()
    report = json.loads(on_opencl(COMMAND, "info", "--json").stdout)
    (backend,) = (one for one in report["backends"] if one["name"] == "opencl")
    chosen = report["selected"][0]["device"]
    if not any(one["shares_host_memory"] for one in backend["devices"] if one["select"] == chosen):
        pytest.skip("the device has memory of its own")


def test_no_write_beside_an_output_is_undone(shared_memory):
    succeed(on_opencl(BUILT / "neighbours", under=["copying_driver"]))


def test_nothing_is_unmapped_before_it_is_mapped(shared_memory):
    words = ["diff", "opencl", "--routine=saxpy", "--cases=8"]
    succeed(on_opencl(COMMAND, *words, under=["copying_driver"], STRICT_UNMAP=1))


def test_a_new_buffer_is_not_written_behind_its_owners_back():
    need_opencl()
    words = ["diff", "opencl", "--routine=snrm2", "--cases=8"]
    succeed(on_opencl(COMMAND, *words, under=["late_write"]))


def test_a_wait_covers_work_that_was_already_flushed():
    """An SVD ends with an upload, which flushes. Mesa 22.3's clFinish then returns at once."""
    need_opencl(**RUSTICL)
    succeed(on_opencl(COMMAND, "diff", "opencl", "--routine=sgesdd", "--cases=3", **RUSTICL))


def allocations_by_clblast(rounds, **variables):
    """A process's first product has no workspace, so that one is small."""
    need_opencl()
    under = ["forced_parameters", "spoilt_workspace"]
    words = ["sgemm:20", f"sgemm:520:{rounds}"]
    done = products(*words, under=under, FORCED_PARAMETERS=EARLY_CHANGE, **variables)
    return succeed(done).stderr.count("CLBlast allocates")


def test_large_products_take_their_padded_copies_from_the_pool(own_cache):
    assert allocations_by_clblast(1) > 0, "the self-test's, which is then remembered"
    assert allocations_by_clblast(8) == 0


def test_a_workspace_that_has_become_too_small_is_left_out():
    assert allocations_by_clblast(8, UNDERSTATE=1) >= 8
