"""info, run, bench and tune."""

import csv
import io
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import BUILD, CLIENT, COMMAND, NETLIB, run

QUICK = ["--backend=cpu", "--repeat=2"]


@pytest.mark.parametrize("name", ["info", "run", "diff", "bench", "tune"])
def test_help_has_an_example_and_a_typo_gets_the_options(name):
    assert "example: " in run(COMMAND, name, "--help").stdout
    done = run(COMMAND, name, "--jsn")
    assert done.returncode == 2
    assert "--jsn is not an option; the options are" in done.stderr


def test_info_keeps_odd_text_as_text():
    odd = 'cpu:/a "b"\\\té.so'
    info = json.loads(run(COMMAND, "info", "--json", BLASMUX_BACKEND=odd).stdout)
    assert (info["variable"], info["selected"][0]["name"]) == (odd, odd)
    assert "OpenBLAS" in info["backends"][0]["devices"][0]["library"]


def test_run_passes_on_the_exit_status():
    assert run(COMMAND, "run", "--", CLIENT, 4, 1, 7).returncode == 7
    assert run(COMMAND, "run", "sh", "-c", "kill -TERM $$").returncode == 143
    assert run(COMMAND, "run", "--", "no-such-program").returncode == 127
    assert "the names are" in run(COMMAND, "run", "--backend=gpu", "--", CLIENT, 4, 1).stderr


def test_run_says_when_no_call_came():
    assert "made no call through blasmux. It may use no BLAS" in run(COMMAND, "run", "true").stderr
    assert run(COMMAND, "run", "--", CLIENT, 4, 1).stderr == ""


def test_the_profile_adds_up_all_processes_costliest_first():
    script = '"$0" 100 3; "$0" 4 2; BLASMUX_BACKEND=cpu "$0" 2 1'
    done = run(COMMAND, "run", "--backend=faulty", "--profile", "sh", "-c", script, CLIENT)
    rows = [line.split() for line in done.stderr.split("\n\n")[0].splitlines()[1:]]
    assert [row[:3] for row in rows] == [["dgemm", "faulty:0", "5"], ["dgemm", "cpu:0", "1"]]
    assert int(rows[0][5]) == 3 * 8 * (3 * 100**2 + 2 * 4**2)


@pytest.mark.parametrize("mode", ["resident", "roundtrip", "zerocopy"])
def test_bench_beside_the_vendor(device, mode):
    words = ["dgemm", "--backend", device, "--mode", mode, "--size=96", "--beta=2", "--repeat=2"]
    done = run(COMMAND, "bench", *words, "--transb=t", "--json")
    ours, vendor = json.loads(done.stdout)["results"]
    assert (done.returncode, ours["check"], vendor["check"]) == (0, "ok", "ok")
    assert vendor["speedup"] == pytest.approx(vendor["seconds"] / ours["seconds"])
    assert (ours["device_seconds"] is not None) == (mode == "resident")


@pytest.mark.parametrize(
    ("words", "formula", "flops"),
    [
        ("dsymm -m 30 -n 20 --side l", "2*m*m*n", 36000),
        ("dsymm -m 30 -n 20 --side r --order row --uplo lower --lda 33", "2*n*n*m", 24000),
        ("zherk -n 9 -k 4 --transa c --offset 3 --beta 2", "4*(n*(n+1)*k)", 1440),
        ("ctrsv -n 10 --diag unit --incx 2", "4*(n*n)", 400),
        ("zaxpy -n 50 --alpha 1-2i", "4*(2*n)", 400),
    ],
)
def test_bench_counts_flops_by_the_formula_that_it_prints(words, formula, flops):
    result = json.loads(run(COMMAND, "bench", *words.split(), *QUICK, "--json").stdout)["results"][
        0
    ]
    assert (result["flops_formula"], result["check"]) == (formula, "ok")
    assert result["gflops"] * result["seconds"] * 1e9 == pytest.approx(flops)


@pytest.mark.parametrize("size", [40, 700])
def test_bench_fails_on_a_wrong_result_unless_it_is_tolerated(size):
    words = ["bench", "dgemm", f"--size={size}", *QUICK, "--peer", BUILD / "tests/libwrong_blas.so"]
    done = run(COMMAND, *words)
    assert done.returncode == 1
    assert re.search("WRONG .*libwrong_blas", done.stdout)
    assert run(COMMAND, *words, "--tolerance=1e9").returncode == 0


def test_the_vendor_of_a_routine_with_a_workaround_is_the_library_itself():
    backend = f"--backend=cpu:{BUILD / 'tests/libwrong_blas.so'}"
    done = run(COMMAND, "bench", "scasum", "--size=40", "--repeat=2", backend)
    assert re.search("ok +blasmux\n.*WRONG +vendor", done.stdout)


def test_bench_writes_csv_and_svg_with_odd_names(tmp_path):
    peer = shutil.copy(NETLIB / "libblas.so.3", tmp_path / 'a<b>&"c",.so')
    words = ["bench", "sgemm", "--size=8:32", *QUICK, "--peer", peer]
    rows = list(csv.DictReader(io.StringIO(run(COMMAND, *words, "--format=csv").stdout)))
    assert [(row["n"], row["contestant"]) for row in rows[1::2]] == [
        (n, str(peer)) for n in ("8", "16", "32")
    ]
    assert run(COMMAND, *words, "--format=svg", "-o", tmp_path / "plot.svg").returncode == 0
    plot = ElementTree.parse(tmp_path / "plot.svg")
    assert len(plot.findall(".//{*}circle")) == 6
    assert str(peer) in [text.text for text in plot.findall(".//{*}text")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dgemm --size 100 --lda 99", "--lda is 99, but must be at least 100"),
        ("dgemm --size 64,1000000", "that size needs"),
        ("dgem", "use a name such as dgemm"),
        ("ddot --side left", "dot takes no --side"),
        ("zsyrk --transa c", "does not take that --transa"),
        ("dgemm --alpha 1,5", '--alpha is "1,5"'),
        ("dgemm --size 1e3", '--size is "1e3"'),
        ("dgemm --mode fast", "resident, roundtrip, zerocopy"),
    ],
)
def test_bench_refuses_by_name(words, cause):
    done = run(COMMAND, "bench", *words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_bench_overhead_checks_its_calls():
    results = json.loads(run(COMMAND, "bench", "overhead", "--json").stdout)["results"]
    assert [(r["routine"], r["check"]) for r in results[::2]] == [("ddot", "ok"), ("dgemm", "ok")]


def cpu_libraries():
    info = json.loads(run(COMMAND, "info", "--json").stdout)
    return {device["select"]: device for device in info["backends"][0]["devices"]}


def test_tuning_is_stored_and_a_bad_file_is_ignored():
    assert cpu_libraries()["cpu:openblas"]["tuning"] == "none"
    assert run(COMMAND, "tune", "cpu:openblas").returncode == 0
    found = cpu_libraries()
    assert (found["cpu:openblas"]["tuning"], found["cpu:reference"]["tuning"]) == ("loaded", "none")
    file = Path(found["cpu:openblas"]["tuning_file"])
    assert list(file.parent.iterdir()) == [file]
    shutil.copy(file, found["cpu:reference"]["tuning_file"])
    assert "another device" in cpu_libraries()["cpu:reference"]["tuning"]
    good = file.read_text()
    for damaged in "", good[:-20], good.replace("memory ", "memory 9"):
        file.write_text(damaged)
        assert "damaged" in cpu_libraries()["cpu:openblas"]["tuning"]
    assert "the file is damaged" in run(COMMAND, "info").stdout
    assert run(COMMAND, "run", "--", CLIENT, 200, 1).returncode == 0


@pytest.mark.parametrize(
    "routine", ["gemm_batch", "gemv_batch", "trsm_batch", "gemm_f16", "zgeadd"]
)
def test_bench_takes_the_routines_that_only_mats_have(routine):
    done = run(COMMAND, "bench", routine, "--backend=cpu", "--size=20", "--repeat=1", "--json")
    [result] = json.loads(done.stdout)["results"]
    assert (result["check"], result["mode"]) == ("ok", "resident")


def test_bench_larfg_agrees_with_lapack_and_can_fail(device):
    words = [COMMAND, "bench", "zlarfg", "--size=1,33", "--nb=5", "--repeat=1", "--json"]
    results = json.loads(run(*words, "--backend", device).stdout)["results"]
    assert [(r["N"], r["nb"], r["check"]) for r in results] == [(1, 5, "ok"), (33, 5, "ok")]
    done = run(*words, "--backend=faulty", FAULTY_ERROR=40)
    assert done.returncode == 1
    assert json.loads(done.stdout)["results"][1]["check"] == "failed"
