"""Ranks on one machine divide its devices, memory and cores."""

import pytest
from harness import BUILD, COMMAND, need_backend, run
from programs import CORES, mpirun, places_by_process, succeed


def open_mpi(rank, count):
    return {"OMPI_COMM_WORLD_LOCAL_RANK": rank, "OMPI_COMM_WORLD_LOCAL_SIZE": count}


def mpich(rank, count):
    return {"MPI_LOCALRANKID": rank, "MPI_LOCALNRANKS": count}


def cray(rank, count):
    return {"PMI_LOCAL_RANK": rank, "PMI_LOCAL_SIZE": count}


def slurm(rank, count):
    tasks = f"1(x2),7,{count}(x3),2"
    return {"SLURM_LOCALID": rank, "SLURM_NODEID": 4, "SLURM_STEP_TASKS_PER_NODE": tasks}


def share(backend="faulty", **variables):
    """The two faulty devices have 960 MiB each to give, and the program asks for 320."""
    place, *numbers = succeed("share", BLASMUX_BACKEND=backend, **variables).stdout.split()
    return place, *map(int, numbers)


@pytest.fixture(autouse=True)
def default_threads(monkeypatch):
    for name in "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS":
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("launcher", [open_mpi, mpich, cray, slurm])
def test_ranks_take_turns_and_divide_the_memory(launcher):
    assert share(**launcher(2, 11))[:2] == ("faulty:0", 960 // 6)
    assert share(**launcher(3, 11))[:2] == ("faulty:1", 960 // 5)


def test_ranks_divide_the_cores():
    assert share(**open_mpi(0, 4096))[2:] == (1, 1)
    assert share()[3] == CORES


@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_openmp_binds_the_first_thread_and_we_still_have_every_core(binding):
    assert share(LD_PRELOAD="libgomp.so.1", **binding)[3] == CORES


def test_what_the_user_names_comes_first():
    assert share("faulty:0", **open_mpi(1, 4))[:2] == ("faulty:0", 960 // 4)
    assert share(BLASMUX_DEVICE_MEMORY="256M", **open_mpi(1, 20))[1] == 256
    assert share(OPENBLAS_NUM_THREADS=2, **open_mpi(1, 4096))[2] == min(2, CORES)


def test_mpirun_inside_a_slurm_job_comes_before_slurm():
    assert share(**slurm(0, 1), **open_mpi(1, 2))[0] == "faulty:1"


@pytest.mark.parametrize(
    "variables", [open_mpi(4, 4), mpich("one", 2), open_mpi(0, 10**20), slurm(0, "2(x")]
)
def test_a_rank_that_makes_no_sense_gets_one_line(variables):
    done = succeed("share", BLASMUX_BACKEND="faulty", **variables)
    assert done.stdout.startswith("faulty:0 320 ")
    assert done.stderr.count("name no rank") == done.stderr.count("\n") == 1


def test_ranks_under_mpirun_share_a_device(device, tmp_path):
    variables = {"BLASMUX_BACKEND": device, "BLASMUX_TRACE": tmp_path / "t.%p"}
    done = run(*mpirun(2), BUILD / "examples/first", BLASMUX_STRICT=1, **variables)
    assert sorted(done.stdout.splitlines()) == ["19 22", "19 22", "43 50", "43 50"], done.stderr
    assert [len(places) for places in places_by_process(tmp_path)] == [1, 1]


def test_the_ranks_of_pdgemm_divide_two_opencl_devices(tmp_path, monkeypatch):
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    if not (BUILD / "examples/pdgemm").exists():
        pytest.skip("ScaLAPACK is not installed")
    need_backend("opencl")
    if run(COMMAND, "info", BLASMUX_BACKEND="opencl:cpu").returncode != 0:
        pytest.skip("no OpenCL device is a CPU")
    variables = {"BLASMUX_BACKEND": "opencl:cpu", "BLASMUX_TRACE": tmp_path / "t.%p"}
    done = run(*mpirun(4), BUILD / "examples/pdgemm", 150, 32, BLASMUX_STRICT=1, **variables)
    assert done.stdout.endswith(" 0 wrong elements\n"), done.stderr
    first, second, third, fourth = sorted(map(sorted, places_by_process(tmp_path)))
    assert first == second != third == fourth
    assert len(first) == len(third) == 1
