/* Factorizations on Mats, beside cuSOLVER on its own memory. */
#include "base/numbers.h"
#include "compare.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdio.h>

typedef enum { LU, CHOLESKY, UPPER_CHOLESKY, QR, QR_AND_Q } method;

typedef struct {
    method method;
    int n, work_length;
    operand input, a, taus;
    bmx_mat pivots;
    cusolverDnHandle_t solver;
    void *work, *their_pivots, *info;
} operands;

static double ours(void *work) {
    const operands *o = work;
    const bmx_mat a = o->a.mat;
    int64_t info = 0;
    MUST(bmx_copy(ctx, o->input.mat, a));
    MUST(bmx_wait(ctx));
    const double start = seconds_now();
    if (o->method == LU)
        MUST(bmx_getrf(ctx, a, o->pivots, &info));
    else if (o->method < QR)
        MUST(
            bmx_potrf(ctx, bmx_symmetric(a, o->method == CHOLESKY ? BMX_LOWER : BMX_UPPER), &info));
    else
        MUST(bmx_geqrf(ctx, a, o->taus.mat));
    if (o->method == QR_AND_Q)
        MUST(bmx_orgqr(ctx, a, o->taus.mat));
    MUST(info);
    return our_seconds(start);
}

static cublasFillMode_t triangle_of(const operands *o) {
    return o->method == CHOLESKY ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

static double by_cusolver(void *work) {
    const operands *o = work;
    const int n = o->n, length = o->work_length;
    double *a = o->a.array;
    MUST(cublasDcopy(cublas, n * n, o->input.array, 1, a, 1));
    MUST(cudaStreamSynchronize(stream));
    const double start = seconds_now();
    if (o->method == LU)
        MUST(cusolverDnDgetrf(o->solver, n, n, a, n, o->work, o->their_pivots, o->info));
    else if (o->method < QR)
        MUST(cusolverDnDpotrf(o->solver, triangle_of(o), n, a, n, o->work, length, o->info));
    else
        MUST(cusolverDnDgeqrf(o->solver, n, n, a, n, o->taus.array, o->work, length, o->info));
    if (o->method == QR_AND_Q)
        MUST(cusolverDnDorgqr(o->solver, n, n, n, a, n, o->taus.array, o->work, length, o->info));
    return peer_seconds(start);
}

static double check(void *work) {
    const operands *o = work;
    return distance(o->a.mat, o->a.array);
}

static void make_workspace(operands *o) {
    const int n = o->n;
    int lengths[4];
    MUST(cusolverDnDgetrf_bufferSize(o->solver, n, n, o->a.array, n, &lengths[0]));
    MUST(cusolverDnDpotrf_bufferSize(o->solver, triangle_of(o), n, o->a.array, n, &lengths[1]));
    MUST(cusolverDnDgeqrf_bufferSize(o->solver, n, n, o->a.array, n, &lengths[2]));
    MUST(
        cusolverDnDorgqr_bufferSize(o->solver, n, n, n, o->a.array, n, o->taus.array, &lengths[3]));
    o->work_length = (int)max(max(lengths[0], lengths[1]), max(lengths[2], lengths[3]));
    MUST(cudaFree(o->work));
    MUST(cudaMalloc(&o->work, (size_t)o->work_length * sizeof(double)));
}

static void make_operands(operands *o, int n) {
    o->n = n;
    o->input = random_operand(n, n, 1);
    o->taus = random_operand(n, 1, 1);
    MUST(bmx_new(BMX_F64, BMX_COL_MAJOR, n, n, &o->a.mat));
    MUST(bmx_new(BMX_I64, BMX_COL_MAJOR, n, 1, &o->pivots));
    MUST(cudaMalloc((void **)&o->a.array, (size_t)n * (size_t)n * sizeof(double)));
    MUST(cudaMalloc(&o->their_pivots, (size_t)n * sizeof(int)));
}

static void make_definite(operands *o) {
    MUST(bmx_fill(ctx, bmx_real(o->n), bmx_diagonal(o->input.mat, 0)));
    MUST(cudaFree(o->input.array));
    o->input.array = device_copy(o->input.mat);
}

void compare_factorizations(void) {
    static const char *const names[] = {"dgetrf", "dpotrf, lower", "dpotrf, upper", "dgeqrf",
                                        "dgeqrf and dorgqr"};
    operands o = {0};
    MUST(cusolverDnCreate(&o.solver));
    MUST(cusolverDnSetStream(o.solver, stream));
    MUST(cudaMalloc(&o.info, sizeof(int)));
    for (o.method = LU; o.method <= QR_AND_Q; o.method++) {
        char name[64];
        if (o.method == LU || o.method == QR)
            make_operands(&o, o.method == LU ? 8192 : 4096);
        if (o.method == CHOLESKY)
            make_definite(&o);
        make_workspace(&o);
        snprintf(name, sizeof name, "%s, n = %d", names[o.method], o.n);
        compare(&(comparison){name, .rounds = 7, .tolerance = 1e-9,
                              .sides = {{"blasmux", ours, NULL}, {"cuSOLVER", by_cusolver, check}}},
                &o);
    }
}
