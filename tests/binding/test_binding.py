"""A call that stays on the CPU goes to the caller's own library, by that library's conventions."""

import pytest
from harness import BUILD, COMMAND, NETLIB, SYSTEM_LIBRARIES, read_lines, run
from linking import CONVENTIONS, build, library, package, products_in, program, same_as_alone

OPENBLAS_64 = SYSTEM_LIBRARIES / "libopenblas64.so.0"
EVERY_WAY = [f"call:-:{way}" for way in ("functions", "products", "pointers", "looked_up")]

on_opencl = pytest.mark.parametrize("device", ["opencl"], indirect=True)
short_and_long = pytest.mark.parametrize("trace", ["", "/dev/null"], ids=["short cut", "long way"])


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return build(tmp_path_factory.mktemp("host") / "host", "host.c")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    return {
        name: package(folder, name.replace(" ", "_"), *flags) for name, flags in CONVENTIONS.items()
    }


@pytest.fixture(scope="module", params=[*CONVENTIONS, "openblas64"])
def linked(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    if request.param == "openblas64":
        return program(folder, "-DILP64", OPENBLAS_64)
    flags = CONVENTIONS[request.param]
    return program(folder, *flags, library(folder, "own", "blas.c", *flags))


@short_and_long
def test_a_linked_librarys_conventions(linked, trace):
    assert "sdot 25, snrm2 5, isamax 2, zdotc 70-8i" in (
        same_as_alone(linked, *EVERY_WAY, trace=trace).stdout
    )


@on_opencl
def test_its_products_run_on_the_device(linked, device, tmp_path):
    same_as_alone(linked, *EVERY_WAY, backend=device, trace=tmp_path / "t")
    assert products_in(tmp_path / "t") == 12 * [device]


def test_a_named_library_serves_any_caller(linked):
    assert "served by" not in same_as_alone(linked, *EVERY_WAY, backend="cpu:openblas").stdout


def test_more_than_2_to_the_31_elements(tmp_path):
    linked = program(tmp_path, "-DILP64", "-DWITH_CBLAS", OPENBLAS_64)
    assert "sdot 25\n" in same_as_alone(linked, "call:-:long_dot", "call:-:cblas_products").stdout


@pytest.mark.parametrize("flags", [["-no-pie", "-fno-pic"], ["-fno-plt", "-Wl,-z,now"], ["-pg"]])
def test_other_ways_of_linking(flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = library(tmp_path, "own", "blas.c", "-Wl,--hash-style=sysv", *CONVENTIONS["f2c"])
    same_as_alone(program(tmp_path, *flags, *CONVENTIONS["f2c"], own), *EVERY_WAY)


@short_and_long
@pytest.mark.parametrize("mode", ["open", "lazy"])
def test_each_package_keeps_its_private_library(host, packages, mode, trace):
    steps = [f"{mode}:{path}" for path in packages.values()]
    for way in "pointers", "functions", "products":
        steps += [f"call:{number}:{way}" for number in reversed(range(len(packages)))]
    done = same_as_alone(host, *steps, trace=trace)
    assert done.stdout.count("served by") == 9 * len(packages)
    assert done.stderr == ""


@on_opencl
def test_the_products_of_packages_run_on_the_device(host, packages, device, tmp_path):
    steps = [f"open:{path}" for path in packages.values()]
    steps += [f"call:{n}:{way}" for n in range(len(packages)) for way in ("functions", "products")]
    same_as_alone(host, *steps, backend=device, trace=tmp_path / "t")
    assert products_in(tmp_path / "t") == 3 * len(packages) * [device]


def test_a_first_call_by_tail_call(host, packages):
    steps = f"open:{packages['plain']}", f"open:{packages['ilp64']}", "tail:1", "tail:0"
    assert same_as_alone(host, *steps).stdout == "tail 0\ntail 25\n"


def test_a_package_that_is_unloaded_and_another_in_its_place(host, packages):
    steps = [f"open:{packages['ilp64']}", "call:0:functions", "close:0"]
    steps += [f"open:{packages['f2c']}", "call:1:functions", "call:1:products"]
    same_as_alone(host, *steps)


def test_a_global_library_comes_before_a_private_one(host, packages, tmp_path):
    first = library(tmp_path, "global", "blas.c")
    later = package(tmp_path, "later")
    steps = [f"open:{packages['plain']}", f"global:{first}", f"open:{later}"]
    done = same_as_alone(host, *steps, "call:0:products", "call:2:products", "call:0:looked_up")
    assert done.stdout.count("served by global") == 6


def test_a_caller_that_takes_its_blas_from_whoever_loaded_it(host, tmp_path):
    flags = CONVENTIONS["intel ilp64"]
    caller = library(tmp_path, "caller", "caller.c", *flags)
    root = library(
        tmp_path,
        "root",
        "-xc",
        "/dev/null",
        "-xnone",
        caller,
        library(tmp_path, "own", "blas.c", *flags),
    )
    same_as_alone(host, f"open:{root}", "call:0:functions", "call:0:products")


def test_a_library_under_two_names(host, tmp_path):
    own = library(tmp_path, "own", "blas.c", "-DILP64")
    (tmp_path / "libalias.so").symlink_to(own)
    alias = f"-L{tmp_path}", "-lalias", f"-Wl,-rpath,{tmp_path}"
    caller = library(tmp_path, "caller", "caller.c", "-DILP64", *alias)
    same_as_alone(host, f"open:{own}", f"open:{caller}", "tail:1", "call:1:products")


@pytest.mark.parametrize("is_traced", [False, True], ids=["short cut", "long way"])
@pytest.mark.parametrize("kind", ["cblas over fortran", "opens another"])
def test_libraries_that_forward_to_one_another(kind, is_traced, tmp_path):
    flags, trace = ["-DILP64", "-DWITH_CBLAS"], tmp_path / "t" if is_traced else ""
    blas = library(tmp_path, "fortran", "blas.c", *flags)
    cblas = library(tmp_path, "cblas", "cblas.c", blas, *flags)
    linked = [cblas, blas]
    if kind == "opens another":
        linked = [library(tmp_path, "forwarder", "forwarder.c", *flags), "-DONLY_DGEMM"]
    words = program(tmp_path, *flags, *linked), "call:-:cblas_products", "call:-:products"
    assert same_as_alone(*words, trace=trace, BEHIND=cblas).stdout.count("served by") == 6
    assert not is_traced or products_in(trace) == 6 * ["cpu"]


def test_a_library_in_front_of_another_gets_only_its_own_routines(tmp_path):
    front = library(tmp_path, "front", "blas.c", "-DONLY_DGEMM")
    linked = program(tmp_path, "-DWITH_CBLAS", front, "-lopenblas")
    done = same_as_alone(linked, "call:-:functions", "call:-:products", "call:-:cblas_products")
    assert done.stdout.count("served by front") == 3


def test_what_we_do_not_understand_passes_untouched(host, packages, tmp_path):
    unknown = package(tmp_path, "unknown", "-DONLY_DGEMM", "-DILP64")
    words = (
        host,
        f"open:{unknown}",
        f"open:{packages['f2c']}",
        "call:0:products",
        "call:1:own_letter",
    )
    ours = run(COMMAND, "run", "--backend=faulty", "--", *words)
    assert ours.stdout == run(*words).stdout
    assert ours.stdout.count("served by") == 4


def test_both_interfaces_of_a_library_are_one_device(tmp_path):
    linked = program(tmp_path, "-DWITH_CBLAS", "-lopenblas")
    words = (
        "--verify=cpu:openblas",
        "--backend=cpu",
        linked,
        "call:-:products",
        "call:-:cblas_products",
    )
    done = run(COMMAND, "run", *words, BLASMUX_TRACE=tmp_path / "t")
    assert "0 calls compared, 6 skipped" in done.stderr
    assert {line["device"] for line in read_lines(tmp_path / "t")} == {0}


def test_a_program_that_links_blasmux_keeps_our_conventions(packages, tmp_path):
    ours = BUILD / "libblasmux.so", f"-Wl,-rpath,{BUILD}"
    steps = f"open:{packages['ilp64']}", "tail:0", "tail:-", "call:-:functions"
    done = run(program(tmp_path, *ours), *steps)
    assert done.stdout.startswith("tail 0\ntail 25\nsdot 25, snrm2 5"), done.stderr


def test_a_failure_to_rebind_is_told(host, tmp_path):
    sealed = library(tmp_path, "sealed", "no_mprotect.c")
    own = package(tmp_path, "own", "-Wl,-z,now,-z,relro", *CONVENTIONS["f2c"])
    done = same_as_alone(host, f"open:{own}", "call:0:functions", LD_PRELOAD=sealed)
    assert f"cannot rebind the BLAS calls of {own}: mprotect: " in done.stderr


def test_a_named_library_that_cannot_be_rebound_is_refused(tmp_path):
    sealed = library(tmp_path, "sealed", "no_mprotect.c")
    flags = "-Wl,-z,now,-z,relro", NETLIB / "libblas.so.3"
    named = library(tmp_path, "named", "cblas.c", *flags)
    done = run(COMMAND, "info", BLASMUX_BACKEND=f"cpu:{named}", LD_PRELOAD=sealed)
    assert done.returncode == 1
    assert "cannot be rebound: mprotect: " in done.stdout


def test_the_threaded_openblas_of_fedora_comes_first(tmp_path):
    (tmp_path / "libopenblasp.so.0").symlink_to(BUILD / "tests/libwrong_blas.so")
    done = run(COMMAND, "info", BLASMUX_BACKEND="cpu", LD_LIBRARY_PATH=tmp_path)
    assert done.stdout.endswith("libopenblasp.so.0\n")
