/* CSR from triplets: they are dealt out to their rows, and each row is then sorted. */
#include "sparse/csr.h"

#include "base/memory.h"
#include "routine/host.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t column, place;
} dealt;

static int by_column_then_place(const void *x, const void *y) {
    const dealt *a = x, *b = y;
    return a->column != b->column ? (a->column > b->column ? 1 : -1) : a->place > b->place ? 1 : -1;
}

/* ends[i] becomes the end of row i in `all`. */
static bmx_status deal(const bmx_csr_parts *p, const triplets *t, int64_t *ends, dealt *all) {
    for (int64_t at = 0; at < t->values.rows; at++) {
        const int64_t i = index_at(&t->rows, at), j = index_at(&t->cols, at);
        REFUSE_IF(i < t->base || j < t->base || i - t->base >= p->rows || j - t->base >= p->cols,
                  "triplet %ld is in row %ld and column %ld, outside %ld x %ld counted "
                  "from %ld",
                  at, i, j, p->rows, p->cols, t->base);
        ends[i - t->base + 1]++;
    }
    for (int64_t row = 0; row < p->rows; row++)
        ends[row + 1] += ends[row];
    for (int64_t at = 0; at < t->values.rows; at++)
        all[ends[index_at(&t->rows, at) - t->base]++] =
            (dealt){index_at(&t->cols, at) - t->base, at};
    return BMX_OK;
}

/* Gives the number of different columns. */
static int64_t sort_row(dealt *row, int64_t length) {
    int64_t ascending = 1, different = length > 0;
    while (ascending < length && row[ascending - 1].column <= row[ascending].column)
        ascending++;
    if (ascending < length)
        qsort(row, (size_t)length, sizeof *row, by_column_then_place);
    for (int64_t at = 1; at < length; at++)
        different += row[at].column != row[at - 1].column;
    return different;
}

static bmx_status open_array(bmx_mat mat, bmx_operand *array) {
    void *data;
    TRY(bmx_host(mat, BMX_WRITE, &data));
    *array = view_of(&mat, data);
    return BMX_OK;
}

static bmx_status write_rows(bmx_csr *a, const triplets *t, const int64_t *ends, const dealt *all) {
    const bmx_csr_parts *p = &a->parts;
    bmx_operand offsets, columns, values;
    TRY(open_array(p->offsets, &offsets));
    TRY(open_array(p->columns, &columns));
    TRY(open_array(p->values, &values));
    int64_t entries = 0;
    for (int64_t row = 0, at = 0; row <= p->rows; row++) {
        set_element(&offsets, row, 0, (double)(entries + p->base));
        for (const int64_t start = at; row < p->rows && at < ends[row]; at++) {
            const int64_t place = all[at].place;
            if (at > start && all[at].column == all[at - 1].column) {
                set_element(&values, entries - 1, 0,
                            element_at(&values, entries - 1, 0) + element_at(&t->values, place, 0));
                continue;
            }
            set_element(&columns, entries, 0, (double)(all[at].column + p->base));
            if (t->values.conjugate)
                set_element(&values, entries++, 0, element_at(&t->values, place, 0));
            else
                memcpy(host_address(&values, entries++, 0), host_address(&t->values, place, 0),
                       p->values.element_size);
        }
    }
    return BMX_OK;
}

static bmx_status sort_and_write(bmx_csr *a, const triplets *t, int64_t *ends, dealt *all) {
    int64_t entries = 0;
    TRY(deal(&a->parts, t, ends, all));
    for (int64_t row = 0, start = 0; row < a->parts.rows; start = ends[row++])
        entries += sort_row(all + start, ends[row] - start);
    const bmx_mat *offsets = &a->parts.offsets;
    const double bytes = (double)(entries * (offsets->element_size + size_of(t->values.type)));
    TRY(check_memory((memory_need){bytes, bytes + (double)(offsets->rows * offsets->element_size)},
                     "a sparse matrix of %ld entries", entries));
    TRY(csr_add_entries(a, entries, t->values.type, host_memory()));
    return write_rows(a, t, ends, all);
}

double sorting_bytes(int64_t rows, int64_t count) {
    return (double)rows * sizeof(int64_t) + (double)count * sizeof(dealt);
}

bmx_status fill_from_triplets(bmx_csr *a, const triplets *given) {
    const int64_t rows = a->parts.rows, count = given->values.rows;
    const double sorting = sorting_bytes(rows, count);
    const double bytes = sorting + (double)rows * a->parts.offsets.element_size;
    TRY(check_memory((memory_need){sorting, bytes}, "sorting %ld entries into %ld rows", count,
                     rows));
    const bool may_fit = bytes <= (double)host_memory() / 2;
    int64_t *ends = may_fit ? calloc((size_t)rows + 1, sizeof *ends) : NULL;
    dealt *all = may_fit ? calloc((size_t)count + 1, sizeof *all) : NULL;
    const bmx_status status = ends && all ? sort_and_write(a, given, ends, all)
                                          : fail(BMX_ERR_OUT_OF_MEMORY,
                                                 "sorting %ld entries into %ld rows needs %.0f "
                                                 "bytes, which the host cannot spare",
                                                 count, rows, bytes);
    free(ends);
    free(all);
    return status;
}

static bmx_status from_triplets(int64_t rows, int64_t cols, int64_t base, const bmx_mat given[3],
                                bmx_csr **a) {
    triplets t = {.base = base};
    TRY(read_vector(given[0], "row_indices", &t.rows));
    TRY(read_vector(given[1], "col_indices", &t.cols));
    TRY(read_vector(given[2], "values", &t.values));
    REFUSE_IF(t.rows.rows != t.values.rows || t.cols.rows != t.values.rows,
              "there are %ld row indices, %ld column indices and %ld values", t.rows.rows,
              t.cols.rows, t.values.rows);
    REFUSE_IF(
        t.rows.type != t.cols.type || !is_floating(t.values.type),
        "the arrays are %s, %s and %s, but must have one integer type and then a floating one",
        type_name(t.rows.type), type_name(t.cols.type), type_name(t.values.type));
    TRY(csr_create(rows, cols, base, t.rows.type, a));
    return fill_from_triplets(*a, &t);
}

bmx_status bmx_csr_from_triplets(int64_t rows, int64_t cols, int64_t base, bmx_mat row_indices,
                                 bmx_mat col_indices, bmx_mat values, bmx_csr **made) {
    bmx_csr *a = NULL;
    const bmx_status status =
        made ? from_triplets(rows, cols, base, (bmx_mat[]){row_indices, col_indices, values}, &a)
             : fail(BMX_ERR_ARGUMENT, "made is NULL");
    return blame(__func__, csr_deliver(status, a, made));
}
