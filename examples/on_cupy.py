#!/usr/bin/env python3
"""Multiplies a CuPy array in place, through its pointer and stream: on_cupy.py [libblasmux.so]."""

import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_double, c_int64, c_void_p

import cupy

F64, ROW_MAJOR, UPPER, NON_UNIT, LEFT = 2, 101, 121, 131, 141
BYTES_UPLOADED, BYTES_DOWNLOADED = 0, 1


class Mat(Structure):
    _fields_ = (("words", c_int64 * 16),)


class Scalar(Structure):
    _fields_ = (("words", c_int64 * 12),)


bmx = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libblasmux.so.0")
bmx.bmx_error.restype = c_char_p
bmx.bmx_count.restype = c_int64
bmx.bmx_real.restype = Scalar
bmx.bmx_triangular.restype = Mat


def check(status: int) -> None:
    if status != 0:
        sys.exit(bmx.bmx_error().decode())


def wrap(ctx: c_void_p, array: cupy.ndarray) -> Mat:
    """Of a C-contiguous array of doubles."""
    mat = Mat()
    rows, cols = map(c_int64, array.shape)
    memory = c_void_p(array.data.ptr)
    check(
        bmx.bmx_wrap_device(ctx, F64, ROW_MAJOR, rows, cols, memory, c_int64(0), cols, byref(mat))
    )
    return mat


def main() -> None:
    ctx = c_void_p()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        a = cupy.arange(1024.0 * 1024).reshape(1024, 1024) % 7
        b = a.T.copy() - 3
        expected = 2 * cupy.triu(a) @ b
        check(bmx.bmx_open_queue(b"cuda", c_void_p(stream.ptr), byref(ctx)))
        mats = wrap(ctx, a), wrap(ctx, b)
        triangle = bmx.bmx_triangular(mats[0], UPPER, NON_UNIT)
        check(bmx.bmx_trmm(ctx, LEFT, bmx.bmx_real(c_double(2)), triangle, mats[1]))
        error = float(abs(b - expected).max())
        for mat in mats:
            check(bmx.bmx_free(mat))
        check(bmx.bmx_close(ctx))
    moved = bmx.bmx_count(BYTES_UPLOADED) + bmx.bmx_count(BYTES_DOWNLOADED)
    print(f"largest error {error}, with {moved} bytes moved")


if __name__ == "__main__":
    main()
