"""Building callers and libraries with given conventions, and comparing runs."""

from pathlib import Path

from harness import COMMAND, read_lines, run

HERE = Path(__file__).parent
CONVENTIONS = {
    "plain": [],
    "ilp64": ["-DILP64"],
    "f2c": ["-DF2C", "-DHIDDEN_RESULT"],
    "intel": ["-DHIDDEN_RESULT"],
    "intel ilp64": ["-DHIDDEN_RESULT", "-DILP64"],
}


def build(output, *words):
    words = [HERE / word if str(word).endswith(".c") else word for word in words]
    done = run("cc", "-O2", "-D_GNU_SOURCE", "-Wl,--no-as-needed", "-o", output, *words, "-lm")
    assert done.returncode == 0, done.stderr
    return output


def library(folder, name, *words):
    return build(folder / f"lib{name}.so", "-shared", "-fPIC", f'-DNAME="{name}"', *words)


def program(folder, *words):
    return build(folder / "program", "-rdynamic", "host.c", "caller.c", *words)


def package(folder, name, *flags):
    """A caller with a private BLAS under the plain names, as a wheel has."""
    blas = library(folder, name + "_blas", "blas.c", *flags)
    return library(folder, name, "caller.c", blas, *flags)


def same_as_alone(*words, backend="cpu", trace="", **variables):
    """On a device, no library says that it served a product."""
    alone = run(*words, **variables)
    assert alone.returncode == 0, alone.stderr
    strict = {"BLASMUX_STRICT": 1, "BLASMUX_TRACE": trace}
    ours = run(COMMAND, "run", "--backend", backend, "--", *words, **strict, **variables)
    lines = alone.stdout.splitlines()
    if backend != "cpu":
        lines = [line for line in lines if not line.startswith("served by")]
    assert (ours.returncode, ours.stdout.splitlines()) == (0, lines), ours.stderr
    return ours


def products_in(trace):
    return [line["backend"] for line in read_lines(trace) if line["routine"] == "dgemm"]
