/* Views of an operand. */
#ifndef ROUTINE_OPERAND_H
#define ROUTINE_OPERAND_H

#include "base/numbers.h"

#include <blasmux/backend.h>

/* A general matrix by columns. */
static inline bmx_operand dense_operand(void *buffer, bmx_type type, int64_t rows, int64_t cols,
                                        int64_t ld) {
    return (bmx_operand){.buffer = buffer,
                         .type = (uint8_t)type,
                         .rows = rows,
                         .cols = cols,
                         .row_stride = 1,
                         .col_stride = ld,
                         .kl = BMX_WHOLE,
                         .ku = BMX_WHOLE};
}

/* These two lay a band or a packed triangle over `a`, which gives the type, shape and place. */
bmx_operand banded(bmx_operand a, int64_t kl, int64_t ku, int64_t ld);
bmx_operand packed(bmx_operand a, bmx_uplo uplo);

/* Cuts `a` down to one triangle. */
static inline bmx_operand structured(bmx_operand a, bmx_structure structure, bmx_uplo uplo,
                                     bmx_diag diag) {
    if (structure == BMX_GENERAL)
        return a;
    const bool is_real_hermitian = structure == BMX_HERMITIAN && !is_complex(a.type);
    a.structure = (uint8_t)(is_real_hermitian ? BMX_SYMMETRIC : structure);
    a.uplo = (uint8_t)uplo;
    a.diag = (uint8_t)(structure == BMX_TRIANGULAR ? diag : 0);
    *(uplo == BMX_UPPER ? &a.kl : &a.ku) = 0;
    return a;
}

bmx_operand transposed(bmx_operand a);
bmx_operand conjugated(bmx_operand a);
/* The transpose, conjugated too if `structure` is Hermitian. */
bmx_operand reflected(bmx_operand a, bmx_structure structure);
bmx_operand rows_reversed(bmx_operand a);

/* A block keeps the structure only if it lies on the diagonal. */
bmx_operand block_of(bmx_operand a, int64_t row, int64_t col, int64_t rows, int64_t cols);
/* The same for any block of a symmetric or Hermitian matrix, stored or not, beside the diagonal. */
bmx_operand block_or_mirror(bmx_operand a, int64_t row, int64_t col, int64_t rows, int64_t cols);

/* The layout for a copy of `a` at the start of a buffer: the same way round, but with no gaps.
 * *elements is how many the buffer must hold. */
bmx_operand compacted(bmx_operand a, int64_t *elements);

/* How many elements are stored, to within a fraction of a row. */
double stored_elements(const bmx_operand *a);

/* The lowest and highest index of any member's stored elements, or a little beyond. */
void index_range(const bmx_operand *a, int64_t *lowest, int64_t *highest);

static inline int64_t index_of(const bmx_operand *a, int64_t i, int64_t j) {
    return a->offset + i * a->row_stride + j * a->col_stride + a->row_bend * i * (i - 1) / 2 +
           a->col_bend * j * (j - 1) / 2;
}

static inline char *host_address(const bmx_operand *a, int64_t i, int64_t j) {
    return (char *)a->buffer + index_of(a, i, j) * size_of(a->type);
}

/* Column j stores rows first_row to end_row - 1. */
static inline int64_t first_row(const bmx_operand *a, int64_t j) {
    return max(0, j - a->ku);
}

static inline int64_t end_row(const bmx_operand *a, int64_t j) {
    return min(a->rows, j + a->kl + 1);
}

static inline bool is_empty(const bmx_operand *a) {
    return a->rows <= 0 || a->cols <= 0 || a->kl <= -a->cols || a->ku <= -a->rows;
}

static inline bool is_full(const bmx_operand *a) {
    return a->kl >= a->rows - 1 && a->ku >= a->cols - 1;
}

static inline bool is_band(const bmx_operand *a) {
    return a->packing == BMX_BAND_BY_COLS || a->packing == BMX_BAND_BY_ROWS;
}

static inline uint8_t transposed_packing(uint8_t packing) {
    static const uint8_t other_way[] = {BMX_DENSE, BMX_BAND_BY_ROWS, BMX_BAND_BY_COLS,
                                        BMX_PACKED_BY_ROWS, BMX_PACKED_BY_COLS};
    return other_way[packing];
}

/* 0, for no triangle, stays. */
static inline uint8_t transposed_uplo(uint8_t uplo) {
    return !uplo ? 0 : uplo == BMX_UPPER ? BMX_LOWER : BMX_UPPER;
}

static inline bool is_mirrored(const bmx_operand *a) {
    return a->structure == BMX_SYMMETRIC || a->structure == BMX_HERMITIAN;
}

/* Whether memory runs along its rows rather than down its columns. */
static inline bool runs_by_rows(const bmx_operand *a) {
    if (a->packing != BMX_DENSE)
        return a->packing == BMX_BAND_BY_ROWS || a->packing == BMX_PACKED_BY_ROWS;
    return a->cols > 1 && (a->rows == 1 || magnitude(a->col_stride) < magnitude(a->row_stride));
}

#endif
