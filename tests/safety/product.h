/* What the programs here share. Each exits with 0 only if all its results were right. */
#ifndef SAFETY_PRODUCT_H
#define SAFETY_PRODUCT_H

#include <blasmux.h>
#include <cblas.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* _exit, because exit handlers and children of fork use it too. */
#define REQUIRE(holds)                                                                             \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fprintf(stderr, "%s:%d: not %s (%s)\n", __FILE__, __LINE__, #holds, bmx_error());      \
            _exit(EXIT_FAILURE);                                                                   \
        }                                                                                          \
    } while (0)

#define REQUIRE_OK(call) REQUIRE((call) == BMX_OK)

static inline int number_from(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static inline double *filled(size_t count, double value) {
    double *array = calloc(count, sizeof *array);
    REQUIRE(array);
    for (size_t at = 0; at < count; at++)
        array[at] = value;
    return array;
}

static inline void check_product(int n) {
    const size_t size = (size_t)n * (size_t)n;
    double *a = filled(size, 1.5), *c = filled(size, 1);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, a, n, 2, c, n);
    for (size_t at = 0; at < size; at++)
        REQUIRE(c[at] == 2.25 * n + 2);
    free(a);
    free(c);
}

/* Leaves products in a queue that nobody waits for. */
static inline void abandon_work(void) {
    enum { ORDER = 200, CALLS = 10 };
    static bmx_ctx *ctx;
    bmx_mat a, c;
    REQUIRE_OK(bmx_open(NULL, &ctx));
    REQUIRE_OK(bmx_new(BMX_F64, BMX_COL_MAJOR, ORDER, ORDER, &a));
    REQUIRE_OK(bmx_new(BMX_F64, BMX_COL_MAJOR, ORDER, ORDER, &c));
    for (int call = 0; call < CALLS; call++)
        REQUIRE_OK(bmx_gemm(ctx, bmx_real(1), a, bmx_t(a), bmx_real(1), c));
}

#endif
