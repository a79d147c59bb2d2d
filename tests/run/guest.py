"""What the tests' small programs share. They are Python, and find BLAS by its global names."""

import ctypes
import os

process = ctypes.CDLL(None, use_errno=True)


def multiply(n=2):
    """One dgemm. Gives errno as the call left it."""
    a, c = (ctypes.c_double * (n * n))(), (ctypes.c_double * (n * n))()
    one, zero = ctypes.c_double(1), ctypes.c_double(0)
    process.cblas_dgemm(102, 111, 111, n, n, n, one, a, n, a, n, zero, c, n)
    return ctypes.get_errno()


def invalid_call():
    """A dgemv with no valid layout, which gets a notice. Gives errno as the call left it."""
    one = ctypes.c_double(1)
    process.cblas_dgemv(0, 111, 1, 1, one, None, 1, None, 1, one, None, 1)
    return ctypes.get_errno()


def compute(seconds):
    """Uses that much CPU time without BLAS, however loaded the machine is."""
    end = os.times().user + seconds
    while os.times().user < end:
        sum(range(100_000))


def descriptors():
    """Each open descriptor, with the file that it leads to."""
    paths = {int(name): f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")}
    return {number: os.readlink(path) for number, path in paths.items() if os.path.islink(path)}


def descriptor_of(name):
    [number] = [number for number, path in descriptors().items() if path.endswith("/" + name)]
    return number


def create(name, number=None):
    """Opens a file of the program's as C does, at the lowest free number or the given one."""
    file = os.open(name, os.O_WRONLY | os.O_CREAT)
    os.set_inheritable(file, True)
    return file if number is None else os.dup2(file, number)
