/* Calls BLAS in several ways and prints the results. Each way is a function, for host.c to call.
 * With -DWITH_CBLAS it has ways through CBLAS too. */
#include "conventions.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SMALL = 3, LARGE = 300, LONG = 200000 };

static const integer one = 1, two = 2, backwards = -1;

static void multiply(__typeof__(dgemm_) *dgemm, const char *transa, integer n) {
    static double a[LARGE * LARGE], c[LARGE * LARGE];
    double sum = 0;
    for (integer at = 0; at < n * n; at++) {
        a[at] = (double)(at % 7 - 3);
        c[at] = 1;
    }
    if (dgemm)
        dgemm(transa, "T", &n, &n, &n, &(double){2}, a, &n, a, &n, &(double){3}, c, &n);
#ifdef WITH_CBLAS
    else
        cblas_dgemm(102, 111, 112, n, n, n, 2, a, n, a, n, 3, c, n);
#endif
    for (integer at = 0; at < n * n; at++)
        sum += c[at] * (double)(at % 5);
    printf("product of order %d: %.17g\n", (int)n, sum);
}

/* The first call finds the library, and the last takes the short cut. */
static void multiply_thrice(__typeof__(dgemm_) *dgemm) {
    multiply(dgemm, "N", SMALL);
    multiply(dgemm, "N", LARGE);
    multiply(dgemm, "N", SMALL);
}

/* The compiler makes this a jump, so the return address is in whoever called it. */
void tail_dgemm(const char *transa, const char *transb, const integer *m, const integer *n,
                const integer *k, const double *alpha, const double *a, const integer *lda,
                const double *b, const integer *ldb, const double *beta, double *c,
                const integer *ldc) {
    dgemm_(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void products(void) {
    multiply_thrice(tail_dgemm);
}

static __typeof__(dgemm_) *volatile stored = dgemm_, *copied;

__attribute__((constructor)) static void copy_pointer(void) {
    copied = stored;
}

void pointers(void) {
    multiply_thrice(stored);
    multiply_thrice(copied);
}

void looked_up(void) {
    multiply_thrice(dlsym(RTLD_DEFAULT, "dgemm_"));
}

void own_letter(void) {
    multiply(tail_dgemm, "Z", SMALL);
}

#ifdef WITH_CBLAS
void cblas_products(void) {
    multiply_thrice(NULL);
}
#endif

#ifndef ONLY_DGEMM
real_result tail_sdot(DOT_PARAMETERS(float)) {
    return sdot_(n, x, incx, y, incy);
}

void functions(void) {
    static float x[LONG] = {3, 4};
    static double complex z[LONG] = {1 + 2 * I, 3 + 4 * I}, w[LONG] = {5 + 6 * I, 7 + 8 * I};
    const float complex u[] = {1 + 2 * I, 3 + 4 * I};
    const integer lengths[] = {2, LONG, 2, 0};
    double complex wide;
    float complex narrow;
    for (const integer *n = lengths; n < lengths + 4; n++) {
        CALL_COMPLEX(wide, zdotc_, n, *n ? z : NULL, &one, *n ? w : NULL, &one);
        printf("sdot %g, snrm2 %g, isamax %d, zdotc %g%+gi\n", sdot_(n, x, &one, x, &one),
               snrm2_(n, x, &one), (int)isamax_(n, x, &one), creal(wide), cimag(wide));
    }
    CALL_COMPLEX(narrow, cdotu_, &two, u, &one, u, &backwards);
    printf("backwards: sdot %g, cdotu %g%+gi\n", sdot_(&two, x, &one, x, &backwards),
           crealf(narrow), cimagf(narrow));
}

#ifdef ILP64
/* The pages that are only read take no memory. */
void long_dot(void) {
    const integer n = (INT64_C(1) << 31) + 8;
    const size_t bytes = (size_t)n * sizeof(float);
    float *x = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (x == MAP_FAILED)
        abort();
    madvise(x, bytes, MADV_HUGEPAGE);
    x[9] = 3;
    x[n - 1] = 4;
    printf("sdot %g\n", sdot_(&n, x, &one, x, &one));
}
#endif
#endif
