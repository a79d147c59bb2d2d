#include "routine/operand.h"

bmx_operand banded(bmx_operand a, int64_t kl, int64_t ku, int64_t ld) {
    a.packing = BMX_BAND_BY_COLS;
    a.kl = kl;
    a.ku = ku;
    a.offset += ku;
    a.row_stride = 1;
    a.col_stride = ld - 1;
    return a;
}

bmx_operand packed(bmx_operand a, bmx_uplo uplo) {
    a.packing = BMX_PACKED_BY_COLS;
    a.row_stride = 1;
    a.col_stride = uplo == BMX_UPPER ? 1 : a.rows - 1;
    a.col_bend = uplo == BMX_UPPER ? 1 : -1;
    return a;
}

bmx_operand transposed(bmx_operand a) {
    bmx_operand t = a;
    t.rows = a.cols;
    t.cols = a.rows;
    t.row_stride = a.col_stride;
    t.col_stride = a.row_stride;
    t.kl = a.ku;
    t.ku = a.kl;
    t.row_bend = a.col_bend;
    t.col_bend = a.row_bend;
    t.packing = transposed_packing(a.packing);
    t.uplo = transposed_uplo(a.uplo);
    return t;
}

bmx_operand conjugated(bmx_operand a) {
    a.conjugate = is_complex(a.type) && !a.conjugate;
    return a;
}

bmx_operand reflected(bmx_operand a, bmx_structure structure) {
    return transposed(structure == BMX_HERMITIAN ? conjugated(a) : a);
}

bmx_operand rows_reversed(bmx_operand a) {
    a.offset += (a.rows - 1) * a.row_stride;
    a.row_stride = -a.row_stride;
    return a;
}

bmx_operand block_of(bmx_operand a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    a.offset = index_of(&a, row, col);
    a.row_stride += a.row_bend * row;
    a.col_stride += a.col_bend * col;
    a.rows = rows;
    a.cols = cols;
    a.kl += col - row;
    a.ku += row - col;
    if (row != col || rows != cols)
        a.structure = a.uplo = a.diag = 0;
    return a;
}

bmx_operand block_or_mirror(bmx_operand a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    if (is_mirrored(&a) && row != col && (row > col) == (a.uplo == BMX_UPPER))
        a = reflected(a, a.structure);
    return block_of(a, row, col, rows, cols);
}

static bmx_operand compacted_by_cols(bmx_operand a, int64_t *elements) {
    const bool repeats_one_element = a.packing == BMX_DENSE && a.row_stride == 0 && a.cols == 1;
    const int64_t kl = min(a.kl, a.rows - 1), ku = min(a.ku, a.cols - 1);
    a.buffer = NULL;
    a.offset = 0;
    a.row_bend = a.col_bend = 0;
    if (is_band(&a) && kl + ku < a.rows) {
        *elements = (kl + ku + 1) * a.cols;
        return banded(a, kl, ku, kl + ku + 1);
    }
    a.packing = BMX_DENSE;
    a.row_stride = repeats_one_element ? 0 : 1;
    /* Vendors' fastest kernels want long columns aligned. */
    a.col_stride = a.cols > 1 && a.rows > 256 ? round_up(a.rows, 8) : a.rows;
    *elements = repeats_one_element ? 1 : a.col_stride * a.cols;
    return a;
}

bmx_operand compacted(bmx_operand a, int64_t *elements) {
    return runs_by_rows(&a) ? transposed(compacted_by_cols(transposed(a), elements))
                            : compacted_by_cols(a, elements);
}

/* The elements of a rows x cols matrix that lie more than `width` below the diagonal. */
static double beyond_band(int64_t rows, int64_t cols, int64_t width) {
    const double side = (double)max(0, rows - 1 - width);
    const double past_right = (double)max(0, rows - 1 - width - cols);
    const double past_top = (double)max(0, -1 - width);
    return (side * (side + 1) - past_right * (past_right + 1) - past_top * (past_top + 1)) / 2;
}

double stored_elements(const bmx_operand *a) {
    if (is_empty(a))
        return 0;
    return (double)a->rows * (double)a->cols - beyond_band(a->rows, a->cols, a->kl) -
           beyond_band(a->cols, a->rows, a->ku);
}

void index_range(const bmx_operand *a, int64_t *lowest, int64_t *highest) {
    if (a->packing != BMX_DENSE) {
        const int64_t row = min(a->rows - 1, a->cols - 1 + a->kl);
        const int64_t col = min(a->cols - 1, a->rows - 1 + a->ku);
        *lowest = index_of(a, max(0, -a->ku), max(0, -a->kl));
        *highest = index_of(a, row, col);
        return;
    }
    const int64_t down = (a->rows - 1) * a->row_stride, across = (a->cols - 1) * a->col_stride;
    *lowest = a->offset + min(0, down) + min(0, across);
    *highest = a->offset + max(0, down) + max(0, across) + (a->batch_count - 1) * a->batch_stride;
}
