/* Applying A and the preconditioner. */
#include "solver/solver.h"

#include <math.h>

bmx_operator bmx_csr_operator(const bmx_csr *a) {
    return (bmx_operator){.csr = a};
}

bmx_operator bmx_dense_operator(bmx_mat a) {
    return (bmx_operator){.dense = a};
}

bmx_operator bmx_own_operator(bmx_apply apply, void *data) {
    return (bmx_operator){.apply = apply, .data = data};
}

bmx_status apply_operator(const solver *s, bmx_mat x, bmx_mat y) {
    if (s->a.apply)
        return s->a.apply(s->ctx, x, y, s->a.data);
    if (s->a.csr)
        return bmx_spmv(s->ctx, BMX_NO_TRANS, bmx_real(1), s->a.csr, x, bmx_real(0), y);
    return bmx_gemv(s->ctx, bmx_real(1), s->a.dense, x, bmx_real(0), y);
}

bmx_status precondition(const solver *s, bmx_mat x, bmx_mat *result) {
    const bmx_solver_options *options = &s->options;
    *result = options->preconditioner == BMX_PRECONDITION_NONE ? x : s->vector[Z];
    if (options->preconditioner == BMX_PRECONDITION_OWN)
        return options->precondition(s->ctx, x, *result, options->precondition_data);
    return options->preconditioner == BMX_PRECONDITION_NONE
               ? BMX_OK
               : bmx_divide_or_zero(s->ctx, x, s->vector[DIAGONAL], *result);
}

bmx_status read_sizes(bmx_mat column, double *sizes) {
    union {
        float single[2 * SCALARS];
        double wide[2 * SCALARS];
    } found;
    const int64_t parts = is_complex(column.type) ? 2 : 1;
    TRY(bmx_read(column, BMX_COL_MAJOR, &found, column.rows));
    for (int64_t at = 0; at < parts * column.rows; at++)
        sizes[at / parts] = hypot(at % parts ? sizes[at / parts] : 0,
                                  is_double(column.type) ? found.wide[at] : found.single[at]);
    return BMX_OK;
}

static bmx_status copy_diagonal(const solver *s) {
    bmx_mat dense = s->a.dense;
    if (s->a.csr)
        return bmx_csr_diagonal(s->ctx, s->a.csr, s->vector[DIAGONAL]);
    REFUSE_IF(s->a.apply || dense.packing >= BMX_PACKED_BY_COLS,
              "the diagonal of an own or packed operator is not known: set the "
              "preconditioner to BMX_PRECONDITION_NONE or BMX_PRECONDITION_OWN");
    /* A band's strides lead along its diagonal as a dense Mat's do. */
    dense.structure = dense.uplo = dense.packing = 0;
    const bmx_mat *v = s->vector;
    if (s->a.dense.structure != BMX_HERMITIAN)
        return bmx_copy(s->ctx, bmx_diagonal(dense, 0), v[DIAGONAL]);
    /* As a Hermitian band times ones, it loses the imaginary parts that BLAS ignores. */
    const bmx_mat band = bmx_band(bmx_t(v[Z]), BMX_COL_MAJOR, dense.rows, dense.rows, 0, 0);
    TRY(bmx_copy(s->ctx, bmx_diagonal(dense, 0), v[Z]));
    TRY(bmx_fill(s->ctx, bmx_real(1), v[Q]));
    return bmx_gemv(s->ctx, bmx_real(1), bmx_hermitian(band, BMX_UPPER), v[Q], bmx_real(0),
                    v[DIAGONAL]);
}

/* 1 - d / d is 1 where d is 0, and about 0 elsewhere. */
static bmx_status find_first_zero(const solver *s, bmx_mat index, int64_t *row) {
    const bmx_mat *v = s->vector;
    TRY(bmx_divide_or_zero(s->ctx, v[DIAGONAL], v[DIAGONAL], v[Z]));
    TRY(bmx_fill(s->ctx, bmx_real(1), v[Q]));
    TRY(bmx_axpy(s->ctx, bmx_real(-1), v[Z], v[Q]));
    TRY(bmx_iamax(s->ctx, v[Q], index));
    return bmx_read(index, BMX_COL_MAJOR, row, 1);
}

bmx_status take_diagonal(const solver *s, int64_t *zero_row) {
    bmx_mat index;
    int64_t row = 0;
    double size = 0;
    TRY(copy_diagonal(s));
    TRY(bmx_new(BMX_I64, BMX_COL_MAJOR, 1, 1, &index));
    const bmx_status status = find_first_zero(s, index, &row);
    bmx_free(index);
    TRY(status);
    TRY(read_sizes(bmx_row(s->vector[DIAGONAL], row), &size));
    if (size != 0)
        return BMX_OK;
    const int64_t base = bmx_csr_parts_of(s->a.csr).base;
    *zero_row = row;
    return fail(BMX_ERR_ARGUMENT,
                "the diagonal is 0 in row %ld (counted from %ld), so it cannot precondition",
                (row + base), base);
}
