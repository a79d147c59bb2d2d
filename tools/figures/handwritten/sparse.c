/* cuSPARSE with everything that it can keep made beforehand: descriptors, analysis and buffers. */
#include "base/numbers.h"
#include "compare.h"
#include "suite/matrices.h"

#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <math.h>

enum { POISSON_ROWS = 8000000, POWER_LAW_ROWS = 4000000, PRODUCTS = 20, ROUNDS = 9 };
enum { SPMV_WORK, OFFSETS, COLUMNS, VALUES, ESTIMATE_WORK, MEMORY_WORK, PRODUCT_WORK, BUFFERS };

typedef struct {
    bmx_ctx *on;
    bmx_csr *a;
    bmx_csr_parts parts;
    bmx_mat x, y;
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t vectors[2];
    void *their_y, *buffers[BUFFERS];
    size_t buffer_bytes[BUFFERS];
    cusparseSpGEMMAlg_t method;
    bmx_csr *square;
    int64_t their_entries; /* of the square */
} operands;

static const double one = 1, zero = 0, tolerance = 1e-11;

#define PRODUCT(o)                                                                                 \
    (o)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, (o)->matrix, (o)->vectors[0], &zero,      \
        (o)->vectors[1], CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT

static void *buffer_of(operands *o, int which, size_t bytes) {
    if (bytes > o->buffer_bytes[which] || !o->buffers[which]) {
        MUST(cudaFree(o->buffers[which]));
        MUST(cudaMalloc(&o->buffers[which], (o->buffer_bytes[which] = bytes) + 1));
    }
    return o->buffers[which];
}

static double our_spmv(void *work) {
    const operands *o = work;
    const double start = seconds_now();
    for (int at = 0; at < PRODUCTS; at++)
        MUST(bmx_spmv(o->on, BMX_NO_TRANS, bmx_real(1), o->a, o->x, bmx_real(0), o->y));
    MUST(bmx_wait(o->on));
    return (seconds_now() - start) / PRODUCTS;
}

static double their_spmv(void *work) {
    const operands *o = work;
    const double start = seconds_now();
    for (int at = 0; at < PRODUCTS; at++)
        MUST(cusparseSpMV(PRODUCT(o), o->buffers[SPMV_WORK]));
    MUST(cudaDeviceSynchronize());
    return (seconds_now() - start) / PRODUCTS;
}

static double our_square(void *work) {
    operands *o = work;
    MUST(bmx_csr_free(o->square) || bmx_wait(o->on));
    const double start = seconds_now();
    MUST(bmx_spgemm(o->on, o->a, o->a, &o->square));
    MUST(bmx_wait(o->on));
    return seconds_now() - start;
}

/* The first algorithm, or if that gives up, the second. */
static double their_square(void *work) {
    operands *o = work;
    const int64_t n = o->parts.rows;
    cusparseSpGEMMDescr_t state;
    cusparseSpMatDescr_t c;
    size_t bytes[3];
    int64_t rows, cols;
    const double start = seconds_now();
#define SQUARE                                                                                     \
    o->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,           \
        o->matrix, o->matrix, &zero, c, CUDA_R_64F, o->method, state
    MUST(cusparseCreateCsr(&c, n, n, 0, buffer_of(o, OFFSETS, (size_t)(n + 1) * 4), NULL, NULL,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                           CUDA_R_64F));
    MUST(cusparseSpGEMM_createDescr(&state));
    MUST(cusparseSpGEMM_workEstimation(SQUARE, &bytes[0], NULL));
    MUST(cusparseSpGEMM_workEstimation(SQUARE, &bytes[0], buffer_of(o, ESTIMATE_WORK, bytes[0])));
    if (o->method == CUSPARSE_SPGEMM_ALG2) {
        MUST(cusparseSpGEMM_estimateMemory(SQUARE, 1, &bytes[2], NULL, NULL));
        MUST(cusparseSpGEMM_estimateMemory(SQUARE, 1, &bytes[2],
                                           buffer_of(o, MEMORY_WORK, bytes[2]), &bytes[1]));
    } else if (cusparseSpGEMM_compute(SQUARE, &bytes[1], NULL) != 0) {
        o->method = CUSPARSE_SPGEMM_ALG2;
        return their_square(work);
    }
    if (cusparseSpGEMM_compute(SQUARE, &bytes[1], buffer_of(o, PRODUCT_WORK, bytes[1])) != 0) {
        MUST(o->method == CUSPARSE_SPGEMM_ALG2);
        o->method = CUSPARSE_SPGEMM_ALG2;
        return their_square(work);
    }
    MUST(cusparseSpMatGetSize(c, &rows, &cols, &o->their_entries));
    MUST(cusparseCsrSetPointers(c, o->buffers[OFFSETS],
                                buffer_of(o, COLUMNS, (size_t)o->their_entries * 4),
                                buffer_of(o, VALUES, (size_t)o->their_entries * 8)));
    MUST(cusparseSpGEMM_copy(SQUARE));
    MUST(cusparseSpGEMM_destroyDescr(state) || cusparseDestroySpMat(c) || cudaDeviceSynchronize());
    return seconds_now() - start;
}

static double check_spmv(void *work) {
    const operands *o = work;
    return distance(o->y, o->their_y);
}

static double check_square(void *work) {
    const operands *o = work;
    const bmx_csr_parts c = bmx_csr_parts_of(o->square);
    const bool has_same_pattern = c.entries == o->their_entries &&
                                  distance(c.offsets, o->buffers[OFFSETS]) == 0 &&
                                  distance(c.columns, o->buffers[COLUMNS]) == 0;
    return has_same_pattern ? distance(c.values, o->buffers[VALUES]) : INFINITY;
}

static void prepare(operands *o, matrix_kind kind) {
    size_t bytes;
    void *x;
    *o = (operands){.method = CUSPARSE_SPGEMM_ALG1};
    MUST(generate_matrix(kind, kind == POISSON ? POISSON_ROWS : POWER_LAW_ROWS, &o->a));
    const bmx_csr_parts p = o->parts = bmx_csr_parts_of(o->a);
    MUST(bmx_new(BMX_F64, BMX_COL_MAJOR, p.rows, 1, &o->x) ||
         bmx_new(BMX_F64, BMX_COL_MAJOR, p.rows, 1, &o->y));
    MUST(bmx_host(o->x, BMX_WRITE, &x));
    for (int64_t at = 0; at < p.rows; at++)
        ((double *)x)[at] = (double)(at * at % 1009);
    MUST(cusparseCreate(&o->handle));
    MUST(cusparseCreateCsr(&o->matrix, p.rows, p.cols, p.entries, device_copy(p.offsets),
                           device_copy(p.columns), device_copy(p.values), CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    MUST(cusparseCreateDnVec(&o->vectors[0], p.rows, device_copy(o->x), CUDA_R_64F));
    MUST(cusparseCreateDnVec(&o->vectors[1], p.rows, o->their_y = device_copy(o->y), CUDA_R_64F));
    MUST(cusparseSpMV_bufferSize(PRODUCT(o), &bytes));
    buffer_of(o, SPMV_WORK, bytes);
#if CUSPARSE_VERSION >= 12300
    MUST(cusparseSpMV_preprocess(PRODUCT(o), o->buffers[SPMV_WORK]));
#endif
}

static void compare_spmv(operands *o, bmx_ctx *on, const char *name) {
    o->on = on;
    /* Or the last backend's result would pass for this one's. */
    MUST(bmx_copy(on, o->x, o->y));
    compare(
        &(comparison){name, ROUNDS, tolerance,
                      .sides = {{"blasmux", our_spmv, NULL}, {"cuSPARSE", their_spmv, check_spmv}}},
        o);
}

void compare_sparse(void) {
    operands o;
    bmx_ctx *opencl;
    MUST(bmx_open("opencl:gpu", &opencl));
    prepare(&o, POWER_LAW);
    compare_spmv(&o, ctx, "SpMV, power law, cuda");
    compare_spmv(&o, opencl, "SpMV, power law, opencl");
    prepare(&o, POISSON);
    compare_spmv(&o, opencl, "SpMV, Poisson, opencl");
    compare_spmv(&o, ctx, "SpMV, Poisson, cuda");
    compare(&(comparison){"SpGEMM, Poisson, cuda", ROUNDS, tolerance,
                          .sides = {{"blasmux", our_square, NULL},
                                    {"cuSPARSE", their_square, check_square}}},
            &o);
    MUST(bmx_close(opencl));
}
