"""Work on the caller's arrays, under a driver that copies them."""

import json

import pytest
from harness import COMMAND
from standins import BUILT, need_opencl, on_opencl, succeed


@pytest.fixture(autouse=True)
def shared_memory(own_cache):
    need_opencl()
    report = json.loads(on_opencl(COMMAND, "info", "--json").stdout)
    (backend,) = (one for one in report["backends"] if one["name"] == "opencl")
    chosen = report["selected"][0]["device"]
    if not any(one["shares_host_memory"] for one in backend["devices"] if one["select"] == chosen):
        pytest.skip("the device has memory of its own")


def test_no_write_beside_an_output_is_undone():
    succeed(on_opencl(BUILT / "neighbours", under=["copying_driver"]))


def test_nothing_is_unmapped_before_it_is_mapped():
    words = ["diff", "opencl", "--routine=saxpy", "--cases=8"]
    succeed(on_opencl(COMMAND, *words, under=["copying_driver"], STRICT_UNMAP=1))
