/* Chains and small calls. Each side has its own copy of the operands. */
#include "base/numbers.h"
#include "compare.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <math.h>

enum {
    ORDER = 256,
    LENGTH = 1024,
    COLUMNS = 64,
    ELEMENTS = ORDER * ORDER,
    CALLS = 200,
    SMALL = 32
};
enum { A, B, C, OPERANDS };

typedef struct {
    bmx_mat mats[OPERANDS], columns, saved, numbers;
    double *arrays[OPERANDS], *column_array, *saved_array;
    cublasHandle_t handle;
    cudaStream_t stream;
} operands;

static const double one = 1, zero = 0, tiny = 1e-9;

static double since_start(const operands *o, double start, bool is_ours) {
    MUST(is_ours ? bmx_wait(ctx) : (int)cudaStreamSynchronize(o->stream));
    return seconds_now() - start;
}

static double our_chain(void *work) {
    const operands *o = work;
    const bmx_mat *m = o->mats, r = bmx_col(o->numbers, 0);
    const double start = seconds_now();
    MUST(bmx_gemm(ctx, bmx_real(1), bmx_t(m[A]), bmx_t(m[B]), bmx_real(0), m[C]));
    MUST(bmx_dot(ctx, m[C], m[B], r));
    MUST(bmx_axpy(ctx, bmx_neg(bmx_at(r)), m[B], m[C]));
    MUST(bmx_nrm2(ctx, m[C], r));
    MUST(bmx_scal(ctx, bmx_inv(bmx_at(r)), m[C]));
    return since_start(o, start, true);
}

static double their_chain(void *work) {
    const operands *o = work;
    double *const *x = o->arrays, r;
    const double start = seconds_now();
    MUST(cublasDgemm(o->handle, CUBLAS_OP_T, CUBLAS_OP_T, ORDER, ORDER, ORDER, &one, x[A], ORDER,
                     x[B], ORDER, &zero, x[C], ORDER));
    MUST(cublasDdot(o->handle, ELEMENTS, x[C], 1, x[B], 1, &r));
    MUST(cublasDaxpy(o->handle, ELEMENTS, &(double){-r}, x[B], 1, x[C], 1));
    MUST(cublasDnrm2(o->handle, ELEMENTS, x[C], 1, &r));
    MUST(cublasDscal(o->handle, ELEMENTS, &(double){1 / r}, x[C], 1));
    return since_start(o, start, false);
}

static double our_reflectors(const operands *o, bool is_batched) {
    const bmx_mat alphas = bmx_row(o->columns, 0),
                  x = bmx_block(o->columns, 1, 0, LENGTH - 1, COLUMNS);
    MUST(bmx_copy(ctx, o->saved, o->columns));
    MUST(bmx_wait(ctx));
    const double start = seconds_now();
    for (int j = 0; !is_batched && j < COLUMNS; j++)
        MUST(bmx_larfg(ctx, bmx_col(alphas, j), bmx_col(x, j), bmx_col(o->numbers, j)));
    if (is_batched)
        MUST(bmx_larfg_cols(ctx, alphas, x, o->numbers));
    return since_start(o, start, true);
}

static double our_reflectors_in_turn(void *work) {
    return our_reflectors(work, false);
}

static double our_reflectors_at_once(void *work) {
    return our_reflectors(work, true);
}

/* Only nrm2 and scal: fetching alpha, and storing beta and tau, would make it slower still. */
static double their_reflectors(void *work) {
    const operands *o = work;
    MUST(cublasDcopy(o->handle, ELEMENTS, o->saved_array, 1, o->column_array, 1));
    MUST(cudaStreamSynchronize(o->stream));
    const double start = seconds_now();
    for (double *column = o->column_array; column < o->column_array + ELEMENTS; column += LENGTH) {
        double norm;
        MUST(cublasDnrm2(o->handle, LENGTH, column, 1, &norm));
        MUST(cublasDscal(o->handle, LENGTH - 1, &(double){1 / norm}, column + 1, 1));
    }
    return since_start(o, start, false);
}

/* The time to queue a call, with room left in the queue. Theirs is the very function beneath ours.
 */
static double queue_calls(const operands *o, bool is_ours, bool multiplies) {
    bmx_mat m[OPERANDS];
    double *const *x = o->arrays;
    for (int at = A; at < OPERANDS; at++)
        m[at] = bmx_block(o->mats[at], 0, 0, SMALL, multiplies ? SMALL : 1);
    const double start = seconds_now();
    for (int call = 0; call < CALLS; call++)
        if (is_ours)
            MUST(multiplies ? bmx_gemm(ctx, bmx_real(1), m[A], m[B], bmx_real(0), m[C])
                            : bmx_axpy(ctx, bmx_real(tiny), m[A], m[C]));
        else
            MUST(multiplies
                     ? cublasDgemm_64(o->handle, CUBLAS_OP_N, CUBLAS_OP_N, SMALL, SMALL, SMALL,
                                      &one, x[A], ORDER, x[B], ORDER, &zero, x[C], ORDER)
                     : cublasDaxpy_64(o->handle, SMALL, &tiny, x[A], 1, x[C], 1));
    const double seconds = seconds_now() - start;
    since_start(o, start, is_ours);
    return seconds / CALLS;
}

static double our_axpy(void *work) {
    return queue_calls(work, true, false);
}

static double their_axpy(void *work) {
    return queue_calls(work, false, false);
}

static double our_gemm(void *work) {
    return queue_calls(work, true, true);
}

static double their_gemm(void *work) {
    return queue_calls(work, false, true);
}

static void make_twins(int64_t rows, int seed, bmx_mat *mat, double **array) {
    void *data;
    MUST(bmx_new(BMX_F64, BMX_COL_MAJOR, rows, ELEMENTS / rows, mat));
    MUST(bmx_host(*mat, BMX_WRITE, &data));
    for (int at = 0; at < ELEMENTS; at++)
        ((double *)data)[at] = sin(sqrt(1e5 * at + seed)) / ORDER;
    MUST(cudaMalloc((void **)array, ELEMENTS * sizeof(double)));
    MUST(cudaMemcpy(*array, data, ELEMENTS * sizeof(double), cudaMemcpyHostToDevice));
}

static void compare_results(const operands *o, const char *name) {
    double ours, theirs;
    MUST(bmx_read(bmx_block(o->mats[C], 3, 0, 1, 1), BMX_COL_MAJOR, &ours, 1));
    MUST(cudaMemcpy(&theirs, o->arrays[C] + 3, sizeof theirs, cudaMemcpyDeviceToHost));
    require_near(name, ours, theirs);
}

void compare_dense(void) {
    operands o;
    for (int at = A; at < OPERANDS; at++)
        make_twins(ORDER, 1000 * at, &o.mats[at], &o.arrays[at]);
    make_twins(LENGTH, 1, &o.columns, &o.column_array);
    make_twins(LENGTH, 1, &o.saved, &o.saved_array);
    MUST(bmx_new(BMX_F64, BMX_COL_MAJOR, 1, COLUMNS, &o.numbers));
    MUST(cudaDeviceSynchronize());
    MUST(cudaStreamCreateWithFlags(&o.stream, cudaStreamNonBlocking));
    MUST(cublasCreate(&o.handle));
    MUST(cublasSetStream(o.handle, o.stream));
    compare("the chain, n = 256", our_chain, their_chain, &o, 201);
    compare_results(&o, "the chain");
    compare("64 reflectors of length 1024, in turn", our_reflectors_in_turn, their_reflectors, &o,
            41);
    compare("the same, batched", our_reflectors_at_once, their_reflectors, &o, 41);
    compare("queueing daxpy, n = 32", our_axpy, their_axpy, &o, 101);
    compare_results(&o, "axpy");
    compare("queueing dgemm, n = 32", our_gemm, their_gemm, &o, 101);
    compare_results(&o, "gemm");
}
