"""pip's NumPy and SciPy, whose LAPACK is private."""

from pathlib import Path

import pytest
from harness import COMMAND, LAPACK_ROUTINE, need_backend, read_lines, run, stand_in_for

SCRIPT = Path(__file__).with_name("scenes.py")
SPECTRA = SCRIPT.with_name("spectra.py")
VENDORS = ["faulty+lapack", "cuda"]


@pytest.fixture(params=["faulty", *VENDORS, pytest.param("opencl", marks=pytest.mark.long)])
def backend(request, monkeypatch):
    name, _, vendor = request.param.partition("+")
    need_backend(name)
    if vendor:
        monkeypatch.setenv("FAULTY_LAPACK", "1")
    return name


@pytest.fixture
def scene(wheel_python, backend, tmp_path):
    """Gives the output under blasmux, and LAPACK's lines of the trace."""

    def outcome(name, *options, script=SCRIPT, **variables):
        words = "run", "--backend", backend, "--strict", "--trace", tmp_path / "t", *options
        variables["BLASMUX_PRIVATE_LAPACK_BLOCK"] = 16
        done = run(COMMAND, *words, wheel_python, script, name, **variables)
        assert done.returncode == 0, done.stderr
        lines = read_lines(tmp_path / "t")
        return done.stdout, [line for line in lines if LAPACK_ROUTINE.fullmatch(line["routine"])]

    return outcome


def test_ordinary_calls_run_on_the_device_and_pass_verify(scene, backend):
    _, lines = scene("ordinary", "--verify")
    assert {line["backend"] for line in lines} == {backend}
    wanted = {"dgesv", "zgesv", "sgetrf", "cgetri", "dpotrf", "spotrs", "ctrtrs", "zungqr"}
    assert wanted <= {line["routine"] for line in lines}
    cholesky = next(line for line in lines if line["routine"] == "dpotrf")
    assert cholesky["n"] == 70 and cholesky["uploaded"] > 0


def test_lapacks_conventions(scene, wheel_python, backend):
    output, lines = scene("conventions")
    alone = run(wheel_python, SCRIPT, "conventions").stdout

    # OpenBLAS multiplies by the reciprocal of a subnormal pivot, unlike the reference.
    def others(text):
        return [line for line in text.splitlines() if "subnormal" not in line]

    assert others(output) == others(alone)
    assert output.count("a subnormal column 0 True") == 4
    elsewhere = [line["routine"][1:] for line in lines if line["backend"] != backend]
    assert elsewhere == 4 * ["gecon"]


def test_input_that_is_not_finite_or_badly_scaled_gets_what_it_got_before(scene, wheel_python):
    output, lines = scene("unusual")
    assert output == run(wheel_python, SCRIPT, "unusual").stdout != ""
    assert {line["reason"] for line in lines} == {"its input is not finite, or is badly scaled"}


def test_columns_of_very_different_sizes(scene, backend):
    _, lines = scene("graded")
    assert {line["backend"] for line in lines} == {backend}


def elements_uploaded(line):
    return line["uploaded"] / {"s": 4, "d": 8, "c": 8, "z": 16}[line["routine"][0]]


def test_reflectors_are_sent_without_r(scene):
    _, lines = scene("reflectors", "--verify")
    shares = [elements_uploaded(line) / 280**2 for line in lines if "geqrf" not in line["routine"]]
    assert len(shares) == 8 and all(0.5 < share < 0.65 for share in shares)


def took_the_vendors(line):
    """Our own algorithms send their panels up again."""
    return line["downloaded"] > line["uploaded"] and elements_uploaded(line) <= 70 * 70


@pytest.mark.parametrize("backend", VENDORS, indirect=True)
def test_the_vendor_factors_an_ordinary_matrix(scene):
    _, lines = scene("factors", "--verify")
    assert [took_the_vendors(line) for line in lines] == 12 * [True]


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
@pytest.mark.parametrize("variable", ["NVIDIA_TF32_OVERRIDE", "LD_PRELOAD"])
def test_our_own_algorithms_where_cusolver_is_inexact_or_missing(scene, variable, tmp_path):
    empty = ":".join(stand_in_for(f"libcusolver.so.{major}", tmp_path) for major in (11, 12))
    _, lines = scene("factors", "--verify", **{variable: empty if variable == "LD_PRELOAD" else 1})
    assert [took_the_vendors(line) for line in lines] == 12 * [False]


@pytest.mark.parametrize("name", ["ordinary", "deficient", "awkward", "scaled"])
def test_spectra(scene, wheel_python, backend, name):
    output, lines = scene(name, "--verify", script=SPECTRA)
    assert output == run(wheel_python, SPECTRA, name).stdout
    elsewhere = [line for line in lines if line["backend"] != backend]
    assert all("badly scaled" in line["reason"] for line in elsewhere)
    assert len(elsewhere) <= len(lines) * {"deficient": 0.05, "scaled": 0.25}.get(name, 0)


def test_a_matrix_that_lapack_destroys_is_changed(scene, backend):
    _, lines = scene("destroyed", "--verify", script=SPECTRA)
    assert {line["backend"] for line in lines if line["routine"][1:] != "geev"} == {backend}


@pytest.mark.parametrize("backend", ["faulty"], indirect=True)
def test_our_reduction_starts_where_lapacks_does(scene, wheel_python):
    assert scene("graded", script=SPECTRA)[0] == run(wheel_python, SPECTRA, "graded").stdout != ""


@pytest.mark.parametrize("backend", ["faulty"], indirect=True)
@pytest.mark.parametrize("name", ["graphs", "order_two"])
def test_values_without_vectors(scene, name):
    _, lines = scene(name, script=SPECTRA)
    assert {line["backend"] for line in lines} == {"faulty"}


def test_spectra_that_stay_on_the_cpu(scene, wheel_python):
    output, lines = scene("unusual", script=SPECTRA)
    assert output == run(wheel_python, SPECTRA, "unusual").stdout != ""
    assert {line["backend"] for line in lines} == {"cpu"}
    assert len({line["reason"] for line in lines}) == 4


@pytest.mark.parametrize("backend", VENDORS, indirect=True)
def test_the_vendor_decomposes_an_ordinary_matrix(scene):
    """Our own reduction would send more than the whole matrix up again."""
    _, lines = scene("ordinary", script=SPECTRA)
    for name in "dsyevd", "zgesdd":
        line = next(line for line in lines if line["routine"] == name and line.get("m", 40) == 40)
        assert line["uploaded"] < 1.5 * line["n"] * 40 * (8 if name[0] == "d" else 16)


@pytest.mark.parametrize("backend", ["faulty"], indirect=True)
def test_a_vendor_that_is_wrong_without_a_word(scene):
    _, lines = scene("ordinary", "--verify", script=SPECTRA, FAULTY_LAPACK=2)
    assert {line["backend"] for line in lines} == {"faulty"}


def geev_in(scene, *words, **variables):
    """The faulty backend's geev is the system's, whose own calls reach us too."""
    output, lines = scene(*words, script=SPECTRA, BLASMUX_PRIVATE_ONLY_LAPACK=1, **variables)
    return output, [line for line in lines if line["routine"][1:] == "geev"]


@pytest.mark.parametrize("backend", VENDORS, indirect=True)
def test_the_vendor_finds_nonsymmetric_eigenvalues(scene, backend):
    _, lines = geev_in(scene, "general", "--verify")
    assert {(line["backend"], line["reason"]) for line in lines} == {(backend, "named")}


@pytest.mark.parametrize(
    ("backend", "name", "variables", "reason"),
    [
        ("faulty", "one_general", {}, "lack it"),
        ("faulty", "one_general", {"FAULTY_LAPACK": 2}, "failed its test"),
        ("faulty", "one_general", {"FAULTY_LAPACK": 3}, "failed its test"),
        ("faulty+lapack", "one_general", {"BLASMUX_DEVICE_MEMORY": "1M"}, "does not fit"),
        *((vendor, "defective", {}, "nearly dependent") for vendor in VENDORS),
    ],
    indirect=["backend"],
)
def test_nonsymmetric_problems_that_stay_on_the_cpu(scene, wheel_python, name, variables, reason):
    output, lines = geev_in(scene, name, **variables)
    assert output == run(wheel_python, SPECTRA, name).stdout != ""
    assert [line["backend"] == "cpu" and reason in line["reason"] for line in lines] == 4 * [True]
