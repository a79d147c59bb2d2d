/* Factors a matrix once, and solves with it at each step of an inverse iteration. The factors stay
 * on the device. It finds the smallest eigenvalue of the second difference. */
#include "check.h"

#include <math.h>

enum { N = 400, STEPS = 30 };

int main(void) {
    bmx_ctx *ctx;
    bmx_mat a, pivots, x, norm;
    int64_t info;
    double growth;
    check(bmx_open(NULL, &ctx));
    check(bmx_new(BMX_F64, BMX_COL_MAJOR, N, N, &a));
    check(bmx_new(BMX_I64, BMX_COL_MAJOR, N, 1, &pivots));
    check(bmx_new(BMX_F64, BMX_COL_MAJOR, N, 1, &x));
    check(bmx_new(BMX_F64, BMX_COL_MAJOR, 1, 1, &norm));
    for (int k = -1; k <= 1; k++)
        check(bmx_fill(ctx, bmx_real(k ? -1 : 2), bmx_diagonal(a, k)));
    check(bmx_fill(ctx, bmx_real(1), x));

    check(bmx_getrf(ctx, a, pivots, &info));
    if (info != 0) {
        fprintf(stderr, "pivot %lld is 0\n", (long long)info);
        return EXIT_FAILURE;
    }
    const int64_t downloaded = bmx_count(BMX_BYTES_DOWNLOADED);
    for (int step = 0; step < STEPS; step++) {
        check(bmx_getrs(ctx, BMX_NO_TRANS, a, pivots, x));
        check(bmx_nrm2(ctx, x, norm));
        check(bmx_scal(ctx, bmx_inv(bmx_at(norm)), x));
    }
    printf("on %s, with %lld bytes downloaded during the steps\n", bmx_ran_on(ctx),
           (long long)(bmx_count(BMX_BYTES_DOWNLOADED) - downloaded));
    check(bmx_read(norm, BMX_COL_MAJOR, &growth, 1));
    printf("found %.6e, exact %.6e\n", 1 / growth, 4 * pow(sin(acos(0) / (N + 1)), 2));
    return bmx_free(a) | bmx_free(pivots) | bmx_free(x) | bmx_free(norm) | bmx_close(ctx);
}
