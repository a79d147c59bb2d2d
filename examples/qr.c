/* Householder QR of a complex matrix that stays on the device, judged as LAPACK's tests do. */
#include "check.h"

#include <complex.h>
#include <float.h>
#include <math.h>

enum { M = 300, N = 200, LAPACKS_THRESHOLD = 30 };

static bmx_ctx *ctx;

static bmx_mat new_mat(int64_t rows, int64_t cols) {
    bmx_mat mat;
    check(bmx_new(BMX_CF64, BMX_COL_MAJOR, rows, cols, &mat));
    return mat;
}

static bmx_mat below_diagonal(bmx_mat a, int64_t j) {
    return bmx_block(a, j + 1, j, M - j - 1, 1);
}

/* R replaces the upper triangle of A, and the reflectors the rest. */
static void factor(bmx_mat a, bmx_mat taus, bmx_mat q) {
    for (int64_t j = 0; j < N; j++) {
        const bmx_mat x = below_diagonal(a, j), tau = bmx_row(taus, j);
        check(bmx_larfg(ctx, bmx_block(a, j, j, 1, 1), x, tau));
        check(bmx_larf(ctx, BMX_LEFT, x, bmx_at(bmx_conj(tau)),
                       bmx_block(a, j, j + 1, M - j, N - j - 1)));
    }
    check(bmx_identity(ctx, q));
    for (int64_t j = N - 1; j >= 0; j--)
        check(bmx_larf(ctx, BMX_LEFT, below_diagonal(a, j), bmx_at(bmx_row(taus, j)),
                       bmx_block(q, j, j, M - j, N - j)));
}

int main(void) {
    const bmx_mat a = new_mat(M, N), factors = new_mat(M, N), q = new_mat(M, N);
    const bmx_mat square = new_mat(N, N), taus = new_mat(N, 1), norms = new_mat(3, 1);
    void *data;
    check(bmx_open(NULL, &ctx));
    check(bmx_host(a, BMX_WRITE, &data));
    for (int at = 0; at < M * N; at++)
        ((double complex *)data)[at] = cexp(I * sqrt(1e5 * at));
    check(bmx_copy(ctx, a, factors));
    factor(factors, taus, q);

    check(bmx_norm(ctx, BMX_NORM_ONE, a, bmx_row(norms, 0)));
    check(bmx_copy(ctx, bmx_triangular(bmx_block(factors, 0, 0, N, N), BMX_UPPER, BMX_NON_UNIT),
                   square));
    check(bmx_gemm(ctx, bmx_real(-1), q, square, bmx_real(1), a));
    check(bmx_norm(ctx, BMX_NORM_ONE, a, bmx_row(norms, 1)));
    check(bmx_identity(ctx, square));
    check(bmx_gemm(ctx, bmx_real(-1), bmx_h(q), q, bmx_real(1), square));
    check(bmx_norm(ctx, BMX_NORM_ONE, square, bmx_row(norms, 2)));

    printf("on %s, with %lld bytes downloaded before the end\n", bmx_ran_on(ctx),
           (long long)bmx_count(BMX_BYTES_DOWNLOADED));
    check(bmx_host(norms, BMX_READ, &data));
    const double complex *found = data;
    const double unit = M * DBL_EPSILON / 2;
    const double residual = creal(found[1] / found[0]) / unit, departure = creal(found[2]) / unit;
    printf("|A - QR| / (m |A| eps) = %.3f\n|I - Q'Q| / (m eps)    = %.3f\n", residual, departure);
    const bmx_mat all[] = {a, factors, q, square, taus, norms};
    for (size_t at = 0; at < sizeof all / sizeof *all; at++)
        check(bmx_free(all[at]));
    check(bmx_close(ctx));
    return residual < LAPACKS_THRESHOLD && departure < LAPACKS_THRESHOLD ? EXIT_SUCCESS
                                                                         : EXIT_FAILURE;
}
