"""Checks that products of small integers are exact: `products.py LIBRARY sgemm:600 zherk:200`.

`sgemm:600:4` runs three more, with random flags and longer sides. `force=SETS` goes to
forced_parameters.c. Prints the count of each one's wrong elements, and fails if there are any.
"""

import ctypes
import sys

import numpy as np

DTYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
COLUMNS, PLAIN, TRANSPOSE, ADJOINT = 102, 111, 112, 113
UPPER, LOWER, NON_UNIT, LEFT, RIGHT = 121, 122, 131, 141, 142
ALPHA, BETA = 2, -3
random = np.random.default_rng(1)


class Product:
    """Each method makes a call, and gives C with what it should be."""

    def __init__(self, library, name, varies):
        self.function = getattr(library, "cblas_" + name)
        self.dtype = np.dtype(DTYPES[name[0]])
        self.is_hermitian = name[1] == "h"
        self.varies = varies

    def flag(self, *choices):
        return int(random.choice(choices)) if self.varies else choices[0]

    def matrix(self, rows, cols):
        re, im = random.integers(-4, 5, (2, rows, cols))
        return np.asfortranarray(re + 1j * im if self.dtype.kind == "c" else re, self.dtype)

    def operand(self, rows, cols, trans):
        """As it is stored, and as it is used."""
        if trans == PLAIN:
            a = self.matrix(rows, cols)
            return a, a
        a = self.matrix(cols, rows)
        return a, a.conj().T if trans == ADJOINT else a.T

    def mirror(self, a):
        return a.conj().T if self.is_hermitian else a.T

    def factor(self, value, is_real=False):
        if self.dtype.kind == "c" and not is_real:
            return np.array(value, self.dtype).ctypes
        return (ctypes.c_float if self.dtype.char in "fF" else ctypes.c_double)(value)

    def call(self, *arguments):
        spread = [(x.ctypes, len(x)) if isinstance(x, np.ndarray) else (x,) for x in arguments]
        self.function(COLUMNS, *(word for words in spread for word in words))

    def gemm(self, m, n, k):
        flags = [self.flag(PLAIN, TRANSPOSE, ADJOINT) for _ in "ab"]
        (a, left), (b, right) = self.operand(m, k, flags[0]), self.operand(k, n, flags[1])
        c, beta = self.matrix(m, n), self.flag(BETA, 0)
        expected = ALPHA * left @ right + beta * c
        self.call(*flags, m, n, k, self.factor(ALPHA), a, b, self.factor(beta), c)
        return c, expected

    def symm(self, m, n, _):
        side, uplo = self.flag(LEFT, RIGHT), self.flag(UPPER, LOWER)
        a = self.matrix(*[m if side == LEFT else n] * 2)
        a, b, c = np.asfortranarray(a + self.mirror(a)), self.matrix(m, n), self.matrix(m, n)
        expected = ALPHA * (a @ b if side == LEFT else b @ a) + BETA * c
        self.call(side, uplo, m, n, self.factor(ALPHA), a, b, self.factor(BETA), c)
        return c, expected

    def trmm(self, m, n, _):
        side, uplo = self.flag(LEFT, RIGHT), self.flag(UPPER, LOWER)
        a, c = self.matrix(*[m if side == LEFT else n] * 2), self.matrix(m, n)
        triangle = np.triu(a) if uplo == UPPER else np.tril(a)
        expected = ALPHA * (triangle @ c if side == LEFT else c @ triangle)
        self.call(side, uplo, PLAIN, NON_UNIT, m, n, self.factor(ALPHA), a, c)
        return c, expected

    def syrk(self, _, n, k, terms=1):
        uplo = self.flag(UPPER, LOWER)
        trans = self.flag(PLAIN, ADJOINT if self.is_hermitian else TRANSPOSE)
        stored, used = zip(*(self.operand(n, k, trans) for _ in range(terms)), strict=True)
        c = self.matrix(n, n)
        c = np.asfortranarray(c + self.mirror(c))
        whole = used[0] @ self.mirror(used[-1])
        whole = ALPHA * (whole + self.mirror(whole) if terms == 2 else whole) + BETA * c
        lower = np.tri(n, dtype=bool)
        expected = np.where(lower.T if uplo == UPPER else lower, whole, c)
        alpha = self.factor(ALPHA, self.is_hermitian and terms == 1)
        self.call(uplo, trans, n, k, alpha, *stored, self.factor(BETA, self.is_hermitian), c)
        return c, expected

    def syr2k(self, m, n, k):
        return self.syrk(m, n, k, terms=2)

    hemm, herk, her2k = symm, syrk, syr2k


def count_wrong(library, name, size, rounds=1):
    wrong = 0
    for number in range(int(rounds)):
        product = Product(library, name, varies=number > 0)
        sides = [int(size) + (int(random.integers(70)) if number else 0) for _ in "mnk"]
        found, expected = getattr(product, name[1:])(*sides)
        wrong += np.count_nonzero(found != expected)
    return wrong


def main(path, *words):
    library = ctypes.CDLL(path)
    failed = False
    for word in words:
        if word.startswith("force="):
            ctypes.CDLL(None).force_parameters(word.removeprefix("force=").encode())
            continue
        wrong = count_wrong(library, *word.split(":"))
        print(f"{word}: {wrong} wrong elements", flush=True)
        failed |= wrong > 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
