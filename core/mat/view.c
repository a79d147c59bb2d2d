#include "mat/storage.h"

#include <blasmux/view.h>

#include <stdio.h>
#include <string.h>

/* A poisoned Mat keeps its parent's shape, the view's kind, and in `reserved` its arguments. */
enum {
    BLOCK = 1,
    ROW,
    COL,
    DIAGONAL,
    EVERY,
    REVERSED,
    SYMMETRIC,
    HERMITIAN,
    TRIANGULAR,
    BAND,
    PACKED,
    BATCH,
    KINDS
};

#define OF_GENERAL "inside a general, dense Mat"
#define OF_SQUARE "on a square Mat that stores that triangle alone, with valid flags"

static const struct {
    const char *name;
    int arguments;
    const char *rule;
} kinds[KINDS] = {
    [BLOCK] = {"bmx_block", 4, OF_GENERAL},
    [ROW] = {"bmx_row", 1, OF_GENERAL},
    [COL] = {"bmx_col", 1, OF_GENERAL},
    [DIAGONAL] = {"bmx_diagonal", 1, OF_GENERAL},
    [EVERY] = {"bmx_every", 2, OF_GENERAL ", with steps that are not 0"},
    [REVERSED] = {"bmx_reversed", 0, OF_GENERAL},
    [SYMMETRIC] = {"bmx_symmetric", 1, OF_SQUARE},
    [HERMITIAN] = {"bmx_hermitian", 1, OF_SQUARE},
    [TRIANGULAR] = {"bmx_triangular", 2, OF_SQUARE},
    [BAND] = {"bmx_band", 5, "on a Mat of that layout with kl + ku + 1 diagonals of full length"},
    [PACKED] = {"bmx_packed", 3, "on a contiguous vector of n (n + 1) / 2 elements"},
    [BATCH] = {"bmx_batch", 2, "on a single, dense Mat, with a count and stride from 0 up"},
};

bmx_status explain_poison(const bmx_mat *mat, const char *name) {
    REFUSE_IF(mat->poisoned >= KINDS, "%s is not a Mat", name);
    char arguments[128] = "";
    for (int at = 0; at < kinds[mat->poisoned].arguments; at++)
        snprintf(arguments + strlen(arguments), sizeof arguments - strlen(arguments), ", %ld",
                 mat->reserved[at]);
    return fail(BMX_ERR_ARGUMENT, "%s is the invalid view %s(%ld x %ld Mat%s), which must lie %s",
                name, kinds[mat->poisoned].name, mat->rows, mat->cols, arguments,
                kinds[mat->poisoned].rule);
}

/* The first poison stays. */
static bmx_mat poison(bmx_mat a, int kind, const int64_t arguments[5]) {
    if (!a.poisoned) {
        a.poisoned = (uint8_t)kind;
        memcpy(a.reserved, arguments, sizeof a.reserved);
    }
    return a;
}

static bool is_plain(const bmx_mat *a) {
    return !a->poisoned && a->structure == BMX_GENERAL && a->packing == BMX_DENSE;
}

bmx_mat bmx_t(bmx_mat a) {
    if (a.poisoned || a.packing > BMX_PACKED_BY_ROWS)
        return a;
    bmx_mat t = a;
    t.rows = a.cols;
    t.cols = a.rows;
    t.row_stride = a.col_stride;
    t.col_stride = a.row_stride;
    t.kl = a.ku;
    t.ku = a.kl;
    t.packing = transposed_packing(a.packing);
    t.uplo = transposed_uplo(a.uplo);
    return t;
}

bmx_mat bmx_conj(bmx_mat a) {
    a.conjugate = is_complex(a.type) && !a.conjugate;
    return a;
}

bmx_mat bmx_h(bmx_mat a) {
    return bmx_conj(bmx_t(a));
}

static bool has_block(const bmx_mat *a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    return is_plain(a) && row >= 0 && col >= 0 && rows >= 0 && cols >= 0 && rows <= a->rows - row &&
           cols <= a->cols - col;
}

static bmx_mat part_of(bmx_mat a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    if (rows > 0 && cols > 0)
        a.offset += row * a.row_stride + col * a.col_stride;
    a.rows = rows;
    a.cols = cols;
    return a;
}

bmx_mat bmx_block(bmx_mat a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    return has_block(&a, row, col, rows, cols)
               ? part_of(a, row, col, rows, cols)
               : poison(a, BLOCK, (int64_t[5]){row, col, rows, cols});
}

bmx_mat bmx_row(bmx_mat a, int64_t row) {
    return has_block(&a, row, 0, 1, a.cols) ? part_of(a, row, 0, 1, a.cols)
                                            : poison(a, ROW, (int64_t[5]){row});
}

bmx_mat bmx_col(bmx_mat a, int64_t col) {
    return has_block(&a, 0, col, a.rows, 1) ? part_of(a, 0, col, a.rows, 1)
                                            : poison(a, COL, (int64_t[5]){col});
}

bmx_mat bmx_diagonal(bmx_mat a, int64_t k) {
    if (!is_plain(&a) || (k != 0 && (k <= -a.rows || k >= a.cols)))
        return poison(a, DIAGONAL, (int64_t[5]){k});
    const int64_t row = max(0, -k), col = max(0, k);
    a = part_of(a, row, col, min(a.rows - row, a.cols - col), 1);
    a.row_stride = a.rows > 1 ? a.row_stride + a.col_stride : 1;
    return a;
}

static bmx_mat every_row(bmx_mat a, int64_t step) {
    if (a.rows <= 1)
        return a;
    if (step < 0 && a.cols > 0)
        a.offset += (a.rows - 1) * a.row_stride;
    a.rows = 1 + magnitude((a.rows - 1) / step);
    if (a.rows > 1)
        a.row_stride *= step;
    return a;
}

bmx_mat bmx_every(bmx_mat a, int64_t row_step, int64_t col_step) {
    if (!is_plain(&a) || row_step == 0 || col_step == 0)
        return poison(a, EVERY, (int64_t[5]){row_step, col_step});
    return bmx_t(every_row(bmx_t(every_row(a, row_step)), col_step));
}

bmx_mat bmx_reversed(bmx_mat a) {
    return is_plain(&a) ? bmx_every(a, -1, -1) : poison(a, REVERSED, (int64_t[5]){0});
}

static bmx_mat triangle_of(bmx_mat a, bmx_structure structure, bmx_uplo uplo, bmx_diag diag) {
    const bool is_band = a.packing == BMX_BAND_BY_COLS || a.packing == BMX_BAND_BY_ROWS;
    const bool stores_it =
        is_band ? (uplo == BMX_UPPER ? a.kl : a.ku) == 0 : !a.uplo || a.uplo == uplo;
    const bool has_valid_diag =
        structure != BMX_TRIANGULAR || diag == BMX_UNIT || diag == BMX_NON_UNIT;
    if (a.poisoned || a.rows != a.cols || (uplo != BMX_UPPER && uplo != BMX_LOWER) || !stores_it ||
        !has_valid_diag)
        return poison(a, SYMMETRIC + structure - BMX_SYMMETRIC, (int64_t[5]){uplo, diag});
    a.structure = (uint8_t)structure;
    a.uplo = (uint8_t)uplo;
    a.diag = (uint8_t)diag;
    return a;
}

bmx_mat bmx_symmetric(bmx_mat a, bmx_uplo uplo) {
    return triangle_of(a, BMX_SYMMETRIC, uplo, 0);
}

bmx_mat bmx_hermitian(bmx_mat a, bmx_uplo uplo) {
    return triangle_of(a, BMX_HERMITIAN, uplo, 0);
}

bmx_mat bmx_triangular(bmx_mat a, bmx_uplo uplo, bmx_diag diag) {
    return triangle_of(a, BMX_TRIANGULAR, uplo, diag);
}

static bool holds_band(const bmx_mat *band, int64_t rows, int64_t cols, int64_t kl, int64_t ku) {
    return is_plain(band) && rows >= 0 && rows < BMX_WHOLE / 16 && kl >= 0 && ku >= 0 &&
           kl == band->rows - 1 - ku && band->cols == cols &&
           (band->rows == 1 || band->row_stride == 1) &&
           (cols <= 1 || band->col_stride >= band->rows);
}

static bmx_mat band_by_cols(bmx_mat a, int64_t rows, int64_t kl, int64_t ku) {
    a.col_stride = (a.cols > 1 ? a.col_stride : a.rows) - 1;
    a.row_stride = 1;
    a.offset += ku;
    a.rows = rows;
    a.kl = kl;
    a.ku = ku;
    a.packing = BMX_BAND_BY_COLS;
    return a;
}

bmx_mat bmx_band(bmx_mat band, bmx_layout layout, int64_t rows, int64_t cols, int64_t kl,
                 int64_t ku) {
    const bmx_mat flipped = bmx_t(band);
    if (layout == BMX_COL_MAJOR && holds_band(&band, rows, cols, kl, ku))
        return band_by_cols(band, rows, kl, ku);
    if (layout == BMX_ROW_MAJOR && holds_band(&flipped, cols, rows, ku, kl))
        return bmx_t(band_by_cols(flipped, cols, ku, kl));
    return poison(band, BAND, (int64_t[5]){layout, rows, cols, kl, ku});
}

bmx_mat bmx_packed(bmx_mat vector, bmx_layout layout, int64_t n, bmx_uplo uplo) {
    bmx_mat a = vector.cols == 1 ? vector : bmx_t(vector);
    if (!is_plain(&a) || a.cols != 1 || (a.rows > 1 && a.row_stride != 1) || n < 0 ||
        n > INT32_MAX || a.rows != n * (n + 1) / 2 || (uplo != BMX_UPPER && uplo != BMX_LOWER) ||
        (layout != BMX_ROW_MAJOR && layout != BMX_COL_MAJOR))
        return poison(vector, PACKED, (int64_t[5]){layout, n, uplo});
    const bool by_rows = layout == BMX_ROW_MAJOR, is_upper = (uplo == BMX_UPPER) != by_rows;
    a.rows = a.cols = n;
    a.row_stride = 1;
    a.col_stride = is_upper ? 1 : n - 1;
    a.uplo = is_upper ? BMX_UPPER : BMX_LOWER;
    a.packing = BMX_PACKED_BY_COLS;
    return by_rows ? bmx_t(a) : a;
}

bmx_mat bmx_batch(bmx_mat first, int64_t count, int64_t stride) {
    if (first.poisoned || first.packing != BMX_DENSE || first.batch_count != 1 || count < 0 ||
        stride < 0)
        return poison(first, BATCH, (int64_t[5]){count, stride});
    first.batch_count = count;
    first.batch_stride = count > 1 ? stride : 0;
    return first;
}
