/* C = A'B', less its component along B, scaled to norm 1, on each backend: chain [ORDER]. */
#include "check.h"

#include <math.h>
#include <time.h>

/* Five calls are queued, and r never leaves the device. Reading C is the only wait. */
static const double *chain(bmx_ctx *ctx, bmx_mat a, bmx_mat b, bmx_mat c, bmx_mat r) {
    void *result;
    check(bmx_gemm(ctx, bmx_real(1), bmx_t(a), bmx_t(b), bmx_real(0), c));
    check(bmx_dot(ctx, c, b, r));
    check(bmx_axpy(ctx, bmx_neg(bmx_at(r)), b, c));
    check(bmx_nrm2(ctx, c, r));
    check(bmx_scal(ctx, bmx_inv(bmx_at(r)), c));
    check(bmx_host(c, BMX_READ, &result));
    return result;
}

static double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* Gives whether the result is near `expected`, which the first backend fills in. */
static int show(bmx_ctx *ctx, bmx_mat a, bmx_mat b, double *expected, int is_first) {
    bmx_mat c, r;
    check(bmx_new(BMX_F64, BMX_ROW_MAJOR, a.rows, a.cols, &c));
    check(bmx_new(BMX_F64, BMX_ROW_MAJOR, 1, 1, &r));
    chain(ctx, a, b, c, r); /* uploads, and compiles kernels */
    const double start = milliseconds();
    const double *result = chain(ctx, a, b, c, r);
    const double elapsed = milliseconds() - start;
    double squares = 0;
    for (int64_t at = 0; at < a.rows * a.cols; at++) {
        expected[at] = is_first ? result[at] : expected[at];
        squares += (result[at] - expected[at]) * (result[at] - expected[at]);
    }
    printf("%-9s %9.3f ms   differs from the CPU by %.1e\n", bmx_ran_on(ctx), elapsed,
           sqrt(squares));
    check(bmx_free(c));
    check(bmx_free(r));
    return sqrt(squares) < 1e-10;
}

int main(int argc, char **argv) {
    static const char *const backends[] = {"cpu", "cuda", "opencl"};
    const int64_t n = argc > 1 ? strtol(argv[1], NULL, 10) : 1024;
    double *data = n > 1 && n < 50000 ? calloc((size_t)(3 * n * n), sizeof *data) : NULL;
    if (!data) {
        fputs("chain: the order must be a number from 2 up that fits in memory\n", stderr);
        return EXIT_FAILURE;
    }
    for (int64_t at = 0; at < n * n; at++) {
        data[at] = sin((double)(at * at % 1009));
        data[n * n + at] = copysign(1, cos((double)(at * at % 997))) / (double)n; /* B has norm 1 */
    }
    bmx_mat a, b;
    int all_agree = 1;
    check(bmx_wrap(BMX_F64, BMX_ROW_MAJOR, n, n, data, n, &a));
    check(bmx_wrap(BMX_F64, BMX_ROW_MAJOR, n, n, data + n * n, n, &b));
    for (int at = 0; at < 3; at++) {
        bmx_ctx *ctx;
        if (bmx_open(backends[at], &ctx) == BMX_OK)
            all_agree &= show(ctx, a, b, data + 2 * n * n, at == 0);
        else
            printf("%-9s skipped: %s\n", backends[at], bmx_error());
        check(bmx_close(ctx));
    }
    check(bmx_free(a));
    check(bmx_free(b));
    free(data);
    return all_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
