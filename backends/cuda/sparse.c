/* Sparse calls through cuSPARSE. What it cannot take is left to our kernels. */
#include "cuda/loader.h"

typedef union {
    _Alignas(16) float single[2]; /* as cuDoubleComplex is */
    double wide[2];
} scalar;

/* A call under way. After a failure the later steps do nothing. */
typedef struct {
    bmx_sparse_call *call;
    cusparseHandle_t handle;
    cudaDataType type;
    scalar alpha, beta;
    cusparseStatus_t result;
    bmx_status status; /* of the core's allocations */
} attempt;

#define STEP(t, function, ...)                                                                     \
    ((t)->result || (t)->status ? (void)0 : (void)((t)->result = cusparse.function(__VA_ARGS__)))

static scalar scalar_of(const attempt *t, double re, double im) {
    return is_double(t->call->dense.type) ? (scalar){.wide = {re, im}}
                                          : (scalar){.single = {(float)re, (float)im}};
}

static void *start_of(bmx_array array, int type) {
    return array.buffer ? (char *)array.buffer + array.offset * size_of(type) : NULL;
}

static void *work_of(attempt *t, size_t bytes) {
    void *buffer = NULL;
    if (!t->result && !t->status)
        t->status = t->call->take_work(t->call, (int64_t)bytes, &buffer);
    return buffer;
}

static void make_result(attempt *t, int64_t entries) {
    if (!t->result && !t->status)
        t->status = t->call->make_result(t->call, entries);
}

static cusparseSpMatDescr_t describe(attempt *t, const bmx_sparse *m) {
    const cusparseIndexType_t index =
        m->index_type == BMX_I64 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    cusparseSpMatDescr_t made = NULL;
    STEP(t, CreateCsr, &made, m->rows, m->cols, m->entries, start_of(m->offsets, m->index_type),
         start_of(m->columns, m->index_type), start_of(m->values, t->call->dense.type), index,
         index, (cusparseIndexBase_t)m->base, t->type);
    return made;
}

static void forget(cusparseSpMatDescr_t matrix) {
    if (matrix)
        cusparse.DestroySpMat(matrix);
}

static cusparseOperation_t operation_of(const bmx_sparse_call *call) {
    return call->trans == BMX_NO_TRANS ? CUSPARSE_OPERATION_NON_TRANSPOSE
           : call->trans == BMX_TRANS || !is_complex(call->dense.type)
               ? CUSPARSE_OPERATION_TRANSPOSE
               : CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
}

static void multiply_vector(attempt *t) {
    const bmx_call *dense = &t->call->dense;
    cusparseSpMatDescr_t a = describe(t, &t->call->a);
    cusparseDnVecDescr_t x[2] = {NULL, NULL};
    size_t bytes = 0;
    for (int at = 0; at < 2; at++)
        STEP(t, CreateDnVec, &x[at], dense->operand[BMX_B + at].rows,
             address_of(&dense->operand[BMX_B + at]), t->type);
    STEP(t, SpMV_bufferSize, t->handle, operation_of(t->call), &t->alpha, a, x[0], &t->beta, x[1],
         t->type, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
    void *work = work_of(t, bytes);
    STEP(t, SpMV, t->handle, operation_of(t->call), &t->alpha, a, x[0], &t->beta, x[1], t->type,
         CUSPARSE_SPMV_ALG_DEFAULT, work);
    for (int at = 0; at < 2 && x[at]; at++)
        cusparse.DestroyDnVec(x[at]);
    forget(a);
}

static bool lies_by_cols(const bmx_operand *a) {
    return a->row_stride == 1 && (a->cols == 1 || a->col_stride >= a->rows);
}

static bool lies_by_rows(const bmx_operand *a) {
    return a->col_stride == 1 && a->row_stride >= a->cols;
}

static void multiply_matrix(attempt *t) {
    const bmx_call *dense = &t->call->dense;
    cusparseSpMatDescr_t a = describe(t, &t->call->a);
    cusparseDnMatDescr_t x[2] = {NULL, NULL};
    size_t bytes = 0;
    for (int at = 0; at < 2; at++) {
        const bmx_operand *m = &dense->operand[BMX_B + at];
        STEP(t, CreateDnMat, &x[at], m->rows, m->cols,
             lies_by_cols(m) ? m->col_stride : m->row_stride, address_of(m), t->type,
             lies_by_cols(m) ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW);
    }
    STEP(t, SpMM_bufferSize, t->handle, operation_of(t->call), CUSPARSE_OPERATION_NON_TRANSPOSE,
         &t->alpha, a, x[0], &t->beta, x[1], t->type, CUSPARSE_SPMM_ALG_DEFAULT, &bytes);
    void *work = work_of(t, bytes);
    STEP(t, SpMM, t->handle, operation_of(t->call), CUSPARSE_OPERATION_NON_TRANSPOSE, &t->alpha, a,
         x[0], &t->beta, x[1], t->type, CUSPARSE_SPMM_ALG_DEFAULT, work);
    for (int at = 0; at < 2 && x[at]; at++)
        cusparse.DestroyDnMat(x[at]);
    forget(a);
}

static void transpose(attempt *t) {
    const bmx_sparse *a = &t->call->a, *c = &t->call->c;
    const int type = t->call->dense.type;
    size_t bytes = 0;
    make_result(t, a->entries);
#define TRANSPOSITION                                                                              \
    t->handle, (int)a->rows, (int)a->cols, (int)a->entries, start_of(a->values, type),             \
        start_of(a->offsets, BMX_I32), start_of(a->columns, BMX_I32), start_of(c->values, type),   \
        start_of(c->offsets, BMX_I32), start_of(c->columns, BMX_I32), t->type,                     \
        CUSPARSE_ACTION_NUMERIC, (cusparseIndexBase_t)a->base, CUSPARSE_CSR2CSC_ALG1
    STEP(t, Csr2cscEx2_bufferSize, TRANSPOSITION, &bytes);
    void *work = work_of(t, bytes);
    STEP(t, Csr2cscEx2, TRANSPOSITION, work);
}

/* cuSPARSE's memory grows with the products of entries, so it gets only so many for each entry. */
enum { MAX_PRODUCTS_PER_ENTRY = 32, FEW_PRODUCTS = 1 << 22 };

static void multiply_sparse_by(attempt *t, cusparseSpGEMMAlg_t method) {
    const bmx_sparse *left = &t->call->a, *right = &t->call->b, *result = &t->call->c;
    const scalar one = scalar_of(t, 1, 0), zero = scalar_of(t, 0, 0);
    cusparseSpMatDescr_t a = describe(t, left), b = describe(t, right), c = describe(t, result);
    cusparseSpGEMMDescr_t state = NULL;
    size_t bytes[3] = {0, 0, 0};
    int64_t products = 0, rows, cols, entries = 0;
#define PRODUCT                                                                                    \
    t->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, b,     \
        &zero, c, t->type, method, state
    STEP(t, SpGEMM_createDescr, &state);
    STEP(t, SpGEMM_workEstimation, PRODUCT, &bytes[0], NULL);
    void *work = work_of(t, bytes[0]);
    STEP(t, SpGEMM_workEstimation, PRODUCT, &bytes[0], work);
    STEP(t, SpGEMM_getNumProducts, state, &products);
    if (!t->result &&
        (products <= 0 || products >= INT32_MAX ||
         products > FEW_PRODUCTS + MAX_PRODUCTS_PER_ENTRY * (left->entries + right->entries)))
        t->result = CUSPARSE_STATUS_NOT_SUPPORTED;
    if (method == CUSPARSE_SPGEMM_ALG1) {
        STEP(t, SpGEMM_compute, PRODUCT, &bytes[1], NULL);
    } else {
        STEP(t, SpGEMM_estimateMemory, PRODUCT, 1, &bytes[2], NULL, NULL);
        work = work_of(t, bytes[2]);
        STEP(t, SpGEMM_estimateMemory, PRODUCT, 1, &bytes[2], work, &bytes[1]);
    }
    work = work_of(t, bytes[1]);
    STEP(t, SpGEMM_compute, PRODUCT, &bytes[1], work);
    STEP(t, SpMatGetSize, c, &rows, &cols, &entries);
    make_result(t, entries);
    STEP(t, CsrSetPointers, c, start_of(result->offsets, BMX_I32),
         start_of(result->columns, BMX_I32), start_of(result->values, t->call->dense.type));
    STEP(t, SpGEMM_copy, PRODUCT);
    if (state)
        cusparse.SpGEMM_destroyDescr(state);
    forget(a);
    forget(b);
    forget(c);
}

/* The second algorithm is slower, but gives up less often. */
static void multiply_sparse(attempt *t) {
    multiply_sparse_by(t, CUSPARSE_SPGEMM_ALG1);
    if (t->result == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES ||
        (t->status == BMX_ERR_OUT_OF_MEMORY && t->call->c.entries == 0)) {
        t->result = CUSPARSE_STATUS_SUCCESS;
        t->status = BMX_OK;
        multiply_sparse_by(t, CUSPARSE_SPGEMM_ALG2);
    }
}

typedef void (*way)(attempt *t);

static way way_for(const bmx_sparse_call *call) {
    const bmx_operand *b = &call->dense.operand[BMX_B], *c = &call->dense.operand[BMX_C];
    const bool is_narrow = call->c.index_type == BMX_I32;
    if (call->dense.routine == BMX_CSRGEMM)
        return is_narrow && call->a.base == 0 && call->b.base == 0 && call->b.entries > 0
                   ? multiply_sparse
                   : NULL;
    if (call->dense.routine == BMX_CSR2CSC)
        return is_narrow && operation_of(call) == CUSPARSE_OPERATION_TRANSPOSE ? transpose : NULL;
    /* In single precision its products flush subnormal results to 0. */
    if (b->conjugate || c->conjugate || !is_double(call->dense.type))
        return NULL;
    if (lies_by_cols(b) && lies_by_cols(c))
        return c->cols == 1 ? multiply_vector : multiply_matrix;
    return c->cols > 1 && lies_by_rows(b) && lies_by_rows(c) ? multiply_matrix : NULL;
}

bmx_status run_cusparse(bmx_queue *queue, bmx_sparse_call *call) {
    const way how = way_for(call);
    attempt t = {call, .type = cuda_type(call->dense.type)};
    if (!how || !load_cusparse())
        return BMX_ERR_UNSUPPORTED;
    t.alpha = scalar_of(&t, call->dense.alpha.re, call->dense.alpha.im);
    t.beta = scalar_of(&t, call->dense.beta.re, call->dense.beta.im);
    enter(queue->device);
    if (!queue->cusparse)
        STEP(&t, Create, &queue->cusparse);
    STEP(&t, SetStream, t.handle = queue->cusparse, queue->stream);
    how(&t);
    const bool is_beyond_it = t.result == CUSPARSE_STATUS_NOT_SUPPORTED ||
                              t.result == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    const bmx_status status =
        leave("cuSPARSE", !t.result || is_beyond_it                  ? cudaSuccess
                          : t.result == CUSPARSE_STATUS_ALLOC_FAILED ? cudaErrorMemoryAllocation
                                                                     : cudaErrorUnknown);
    if (t.status != BMX_OK || t.result == CUSPARSE_STATUS_SUCCESS)
        return t.status;
    return report(is_beyond_it ? BMX_ERR_UNSUPPORTED : status, "cuSPARSE: %s",
                  cusparse.GetErrorString(t.result));
}
