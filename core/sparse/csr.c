/* Making, checking and freeing sparse matrices. */
#include "sparse/csr.h"

#include <blasmux/view.h>

#include <stdlib.h>

#define MAX_ROWS (INT64_C(1) << 48)

bmx_status check_csr_shape(int64_t rows, int64_t cols, int64_t base, bmx_type index_type) {
    REFUSE_IF(!is_index(index_type), "the indices are %s, but must be BMX_I32 or BMX_I64",
              type_name(index_type));
    const int64_t limit = index_type == BMX_I32 ? INT32_MAX : MAX_ROWS;
    REFUSE_IF(rows < 0 || cols < 0 || rows > limit || cols > limit,
              "the shape is %ld x %ld, but with %s indices a side is from 0 to %ld", rows, cols,
              type_name(index_type), limit);
    REFUSE_IF(base != 0 && base != 1, "base is %ld, not 0 or 1", base);
    return BMX_OK;
}

static bmx_status new_handle(int64_t rows, int64_t cols, int64_t base, bmx_csr **made) {
    bmx_csr *a = *made = calloc(1, sizeof *a);
    if (!a)
        return fail(BMX_ERR_OUT_OF_MEMORY, "no host memory for a sparse matrix");
    a->parts = (bmx_csr_parts){.rows = rows, .cols = cols, .base = base};
    pthread_mutex_init(&a->lock, NULL);
    return BMX_OK;
}

static bmx_status new_vector(bmx_type type, int64_t length, bmx_mat *vector) {
    return make_mat(type, BMX_COL_MAJOR, length, 1, NULL, length, OWNED, vector);
}

bmx_status csr_create(int64_t rows, int64_t cols, int64_t base, bmx_type index_type,
                      bmx_csr **made) {
    TRY(check_csr_shape(rows, cols, base, index_type));
    TRY(new_handle(rows, cols, base, made));
    (*made)->owns_arrays = true;
    return new_vector(index_type, rows + 1, &(*made)->parts.offsets);
}

bmx_status check_csr_size(const bmx_csr *a, int64_t entries, bool is_exact, bmx_type type,
                          int64_t memory) {
    const bmx_mat *offsets = &a->parts.offsets;
    const double bytes = (double)entries * (double)(size_of(type) + offsets->element_size) +
                         (double)(offsets->rows * offsets->element_size);
    const char *bound = is_exact ? "" : "at least ";
    if (bytes > (double)memory)
        return fail(BMX_ERR_OUT_OF_MEMORY,
                    "the result has %s%ld entries and needs %s%.0f bytes, but there are %ld", bound,
                    entries, bound, bytes, memory);
    if (offsets->type == BMX_I32 && entries + a->parts.base > INT32_MAX)
        return fail(BMX_ERR_OUT_OF_MEMORY,
                    "the result has %s%ld entries, and so needs BMX_I64 indices", bound, entries);
    return BMX_OK;
}

bmx_status csr_add_entries(bmx_csr *a, int64_t entries, bmx_type type, int64_t memory) {
    TRY(check_csr_size(a, entries, true, type, memory));
    a->parts.entries = entries;
    TRY(new_vector(a->parts.offsets.type, entries, &a->parts.columns));
    return new_vector(type, entries, &a->parts.values);
}

static void change_freezes(const bmx_csr *a, int change) {
    const uint64_t handles[] = {a->parts.offsets.storage, a->parts.columns.storage};
    for (int at = 0; at < COUNT_OF(handles); at++) {
        storage *s = storage_find(handles[at]);
        if (s)
            s->freezes += change;
    }
}

bmx_status csr_deliver(bmx_status status, bmx_csr *a, bmx_csr **made) {
    if (status == BMX_OK) {
        change_freezes(a, 1);
        a->is_frozen = true;
    } else {
        bmx_csr_free(a);
    }
    if (made)
        *made = status == BMX_OK ? a : NULL;
    return status;
}

bmx_status bmx_csr_free(bmx_csr *a) {
    if (!a)
        return BMX_OK;
    const bmx_mat owned[] = {a->plan, a->parts.offsets, a->parts.columns, a->parts.values};
    bmx_status status = bmx_csr_free(a->transpose);
    if (a->is_frozen)
        change_freezes(a, -1);
    for (int at = 0; at < (a->owns_arrays ? COUNT_OF(owned) : 1); at++) {
        const bmx_status freed = blame(__func__, bmx_free(owned[at]));
        status = status == BMX_OK ? freed : status;
    }
    free(a);
    return status;
}

bmx_csr_parts bmx_csr_parts_of(const bmx_csr *a) {
    return a ? a->parts : (bmx_csr_parts){0};
}

static bmx_status resolve_vector(bmx_mat *mat, const char *name, bmx_operand *vector) {
    storage *s;
    if (mat->cols != 1 && mat->rows == 1)
        *mat = bmx_t(*mat);
    TRY(resolve(mat, name, &s, vector));
    REFUSE_IF(mat->cols != 1 || mat->structure || mat->packing || mat->batch_count != 1,
              "%s is %ld x %ld, and no plain vector", name, mat->rows, mat->cols);
    return BMX_OK;
}

bmx_status read_vector(bmx_mat mat, const char *name, bmx_operand *vector) {
    void *data;
    TRY(resolve_vector(&mat, name, vector));
    return blame(name, bmx_host(mat, BMX_READ, &data));
}

static bmx_status check_row(const bmx_csr_parts *p, const bmx_operand *columns, int64_t row,
                            int64_t start, int64_t end) {
    const int64_t named = row + p->base;
    REFUSE_IF(end < start || end - p->base > p->entries,
              "row %ld runs from offset %ld to %ld, but offsets must ascend from %ld to %ld", named,
              start, end, p->base, (p->entries + p->base));
    for (int64_t at = start - p->base, last = -1; at < end - p->base; at++) {
        const int64_t column = index_at(columns, at);
        REFUSE_IF(column < p->base || column - p->base >= p->cols,
                  "row %ld has column %ld, but there are %ld, counted from %ld", named, column,
                  p->cols, p->base);
        REFUSE_IF(column <= last,
                  "row %ld has column %ld after %ld, but columns must ascend: see "
                  "bmx_csr_from_triplets",
                  named, column, last);
        last = column;
    }
    return BMX_OK;
}

static bmx_status check_structure(const bmx_csr_parts *p) {
    bmx_operand offsets, columns;
    TRY(read_vector(p->offsets, "offsets", &offsets));
    TRY(read_vector(p->columns, "columns", &columns));
    REFUSE_IF(index_at(&offsets, 0) != p->base, "row %ld starts at offset %ld, not at the base",
              p->base, index_at(&offsets, 0));
    for (int64_t row = 0; row < p->rows; row++)
        TRY(check_row(p, &columns, row, index_at(&offsets, row), index_at(&offsets, row + 1)));
    REFUSE_IF(index_at(&offsets, p->rows) - p->base != p->entries,
              "the last row, %ld, ends after %ld entries, but there are %ld",
              (p->rows - 1 + p->base), (index_at(&offsets, p->rows) - p->base), p->entries);
    return BMX_OK;
}

static bmx_status check_array(bmx_mat *mat, const char *name, int64_t length, bool has_fit_type) {
    bmx_operand view;
    TRY(resolve_vector(mat, name, &view));
    REFUSE_IF(
        !has_fit_type,
        "%s is %s, but the index arrays must have one integer type, and values a floating one",
        name, type_name(mat->type));
    REFUSE_IF(mat->conjugate || (mat->rows > 1 && mat->row_stride != 1),
              "%s is strided or conjugated, but must be contiguous", name);
    REFUSE_IF(length >= 0 && mat->rows != length, "%s has %ld elements, but must have %ld", name,
              mat->rows, length);
    return BMX_OK;
}

static bmx_status wrap(bmx_csr_parts p, bmx_csr **a) {
    TRY(check_array(&p.columns, "columns", -1, is_index(p.columns.type)));
    TRY(check_csr_shape(p.rows, p.cols, p.base, p.columns.type));
    p.entries = p.columns.rows;
    TRY(check_array(&p.offsets, "offsets", p.rows + 1, p.offsets.type == p.columns.type));
    TRY(check_array(&p.values, "values", p.entries, is_floating(p.values.type)));
    TRY(check_structure(&p));
    TRY(new_handle(p.rows, p.cols, p.base, a));
    (*a)->parts = p;
    return BMX_OK;
}

bmx_status bmx_csr_wrap(int64_t rows, int64_t cols, int64_t base, bmx_mat offsets, bmx_mat columns,
                        bmx_mat values, bmx_csr **made) {
    const bmx_csr_parts given = {rows, cols, .base = base, offsets, columns, values};
    bmx_csr *a = NULL;
    const bmx_status status = made ? wrap(given, &a) : fail(BMX_ERR_ARGUMENT, "made is NULL");
    return blame(__func__, csr_deliver(status, a, made));
}
