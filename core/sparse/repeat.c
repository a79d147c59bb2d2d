/* What verifying needs of a sparse task. A sparse result stands in C as its values. */
#include "sparse/job.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    bmx_operand offsets, columns, values;
    int64_t base;
} host_csr;

static bool read_csr(const bmx_csr *m, host_csr *h) {
    const bmx_csr_parts *p = &m->parts;
    h->base = p->base;
    return read_vector(p->offsets, "", &h->offsets) == BMX_OK &&
           read_vector(p->columns, "", &h->columns) == BMX_OK &&
           read_vector(p->values, "", &h->values) == BMX_OK;
}

/* Moves *row on to that of an entry, and gives the entry's column. */
static int64_t locate(const host_csr *h, int64_t entry, int64_t *row) {
    while (index_at(&h->offsets, *row + 1) - h->base <= entry)
        ++*row;
    return index_at(&h->columns, entry) - h->base;
}

bool bring_sparse_home(task *t, bmx_call *call) {
    const sparse_task *s = (sparse_task *)t;
    const bool has_result = s->result && s->result->parts.values.storage;
    return bring_mats_home(t, call) &&
           (!has_result ||
            read_vector(s->result->parts.values, "", &call->operand[BMX_C]) == BMX_OK);
}

static bool has_same_indices(const bmx_operand *a, const bmx_operand *b) {
    int64_t at = 0;
    while (a->rows == b->rows && at < a->rows && index_at(a, at) == index_at(b, at))
        at++;
    return at == a->rows && at == b->rows;
}

static repetition repeat_making(const sparse_task *s, queue *q, const bmx_operand *values) {
    const bmx_csr_parts *p = &s->result->parts;
    sparse_task again = *s;
    host_csr first, second;
    repetition outcome = NOT_REPEATED;
    again.result = NULL;
    if (csr_create(p->rows, p->cols, p->base, p->offsets.type, &again.result) == BMX_OK &&
        run_job(&again, q) == BMX_OK && read_csr(s->result, &first) &&
        read_csr(again.result, &second))
        outcome = has_same_indices(&first.offsets, &second.offsets) &&
                          has_same_indices(&first.columns, &second.columns)
                      ? REPEATED
                      : REPEATED_WITH_OTHER_STRUCTURE;
    if (outcome == REPEATED)
        copy_stored(values, &second.values);
    bmx_csr_free(again.result);
    return outcome;
}

repetition repeat_sparse(task *t, queue *q, const bmx_call *call) {
    const bmx_operand *c = &call->operand[BMX_C];
    sparse_task again = *(sparse_task *)t;
    if (again.result)
        return repeat_making(&again, q, c);
    request r = *again.native.request;
    bmx_mat copy;
    int64_t elements;
    compacted(*c, &elements);
    if (make_mat(c->type, BMX_COL_MAJOR, elements, 1, c->buffer, elements, WRAPPED, &copy) !=
        BMX_OK)
        return NOT_REPEATED;
    r.call = *call;
    r.storages[BMX_C] = storage_find(copy.storage);
    again.native.request = &r;
    const bmx_status status = run_job(&again, q);
    return bmx_free(copy) == BMX_OK && status == BMX_OK ? REPEATED : NOT_REPEATED;
}

/* Of its rows, or of its columns. NULL if memory ran out. */
static long double *norms_of(const bmx_csr *m, bool of_columns, special_values *seen) {
    const int64_t count = of_columns ? m->parts.cols : m->parts.rows;
    host_csr h;
    long double *squares = read_csr(m, &h) ? calloc((size_t)count + 1, sizeof *squares) : NULL;
    for (int64_t entry = 0, row = 0; squares && entry < h.values.rows; entry++) {
        const int64_t col = locate(&h, entry, &row);
        squares[of_columns ? col : row] += finite_square(element_at(&h.values, entry, 0), seen);
    }
    return take_roots(squares, count);
}

/* For each entry of the result, the norms that meet in it. */
static long double *norms_by_entry(const sparse_task *s, special_values *seen) {
    long double *rows = norms_of(s->a, false, seen), *cols = norms_of(s->b, true, seen),
                *norms = NULL;
    host_csr h;
    if (rows && cols && read_csr(s->result, &h))
        norms = calloc((size_t)h.values.rows + 1, sizeof *norms);
    for (int64_t entry = 0, row = 0; norms && entry < h.values.rows; entry++) {
        const int64_t col = locate(&h, entry, &row);
        norms[entry] = rows[row] * cols[col];
    }
    free(rows);
    free(cols);
    return norms;
}

bool make_sparse_bounds(task *t, const bmx_call *call, bounds *b) {
    static const double one = 1;
    const sparse_task *s = (sparse_task *)t;
    const bool is_transposed = transposes(t->args->transa);
    special_values seen = {.has_zero = true};
    *b = (bounds){.call = call};
    if (!is_product(call) || factor_is(call, BMX_ALPHA, 0))
        return true;
    const bmx_operand second =
        s->b ? dense_operand((void *)&one, BMX_F64, 1, 1, 1) : call->operand[BMX_B];
    b->inner = is_transposed ? s->a->parts.rows : s->a->parts.cols;
    b->left[0] = s->b ? norms_by_entry(s, &seen) : norms_of(s->a, is_transposed, &seen);
    b->right[0] = row_norms(transposed(second), &seen);
    b->may_skip_a_zero = seen.has_non_finite || !isfinite(call->alpha.re + call->alpha.im);
    return b->left[0] && b->right[0];
}
