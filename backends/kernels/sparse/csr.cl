/* Reading and writing CSR arrays, whatever their index type and base. */

/* A dense B or C lies in that matrix's `values`. w0 to w5 are work arrays. */
#define SPARSE_PARAMETERS                                                                          \
    const sparse_arguments p, GLOBAL int *a_offsets, GLOBAL int *a_columns, GLOBAL real *a_values, \
        GLOBAL int *b_offsets, GLOBAL int *b_columns, GLOBAL real *b_values,                       \
        GLOBAL int *c_offsets, GLOBAL int *c_columns, GLOBAL real *c_values,                       \
        GLOBAL const real *alpha_buffer, GLOBAL const real *beta_buffer, GLOBAL int64_t *w0,       \
        GLOBAL int64_t *w1, GLOBAL int64_t *w2, GLOBAL int64_t *w3, GLOBAL int64_t *w4,            \
        GLOBAL int64_t *w5

/* Runs the statement that follows for this thread's share of the numbers below `count`. */
#ifndef FOR_EACH_ITEM
#define FOR_EACH_ITEM(at, count)                                                                   \
    for (int64_t at = THREAD; (at) < (count); (at) += GROUPS * GROUP_SIZE)
#endif

typedef struct {
    GLOBAL int *offsets, *columns;
    GLOBAL real *values;
    kernel_csr is;
} csr;

FUNCTION csr csr_of(kernel_csr is, GLOBAL int *offsets, GLOBAL int *columns, GLOBAL real *values) {
    csr m;
    m.offsets = offsets;
    m.columns = columns;
    m.values = values;
    m.is = is;
    return m;
}

#define MATRIX(m) csr_of(p.m, m##_offsets, m##_columns, m##_values)

FUNCTION int64_t smaller(int64_t x, int64_t y) {
    return x < y ? x : y;
}

FUNCTION int64_t larger(int64_t x, int64_t y) {
    return x > y ? x : y;
}

/* Indices count from 0 outside these two. */
FUNCTION int64_t get_index(const csr *m, GLOBAL const int *array, int64_t at) {
    return (m->is.is_wide ? ((GLOBAL const int64_t *)array)[at] : array[at]) - m->is.base;
}

FUNCTION void set_index(const csr *m, GLOBAL int *array, int64_t at, int64_t index) {
    if (m->is.is_wide)
        ((GLOBAL int64_t *)array)[at] = index + m->is.base;
    else
        array[at] = (int)(index + m->is.base);
}

FUNCTION int64_t row_start(const csr *m, int64_t row) {
    return get_index(m, m->offsets, m->is.offsets + row);
}

FUNCTION int64_t column_of(const csr *m, int64_t entry) {
    return get_index(m, m->columns, m->is.columns + entry);
}

FUNCTION number value_at(const csr *m, int64_t entry, int64_t conjugates) {
    const number x = number_at(m->values, m->is.values + entry);
    return conjugates ? conjugate(x) : x;
}

FUNCTION void set_row_start(const csr *m, int64_t row, int64_t entry) {
    set_index(m, m->offsets, m->is.offsets + row, entry);
}

FUNCTION void set_column(const csr *m, int64_t entry, int64_t column) {
    set_index(m, m->columns, m->is.columns + entry, column);
}

FUNCTION void set_entry(const csr *m, int64_t entry, int64_t column, number value) {
    set_column(m, entry, column);
    set_number(m->values, m->is.values + entry, value);
}

/* Of a dense operand, which has no bends. */
FUNCTION number dense_at(GLOBAL const real *buffer, const kernel_view *view, int64_t i, int64_t j) {
    const number x = number_at(buffer, view->offset + i * view->row_stride + j * view->col_stride);
    return view->conjugate ? conjugate(x) : x;
}

/* The last row whose start, plus `weight` times its number, is at most `limit`. */
FUNCTION int64_t last_row_within(const csr *m, int64_t limit, int64_t weight) {
    int64_t low = 0, high = m->is.rows;
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        if (row_start(m, middle) + weight * middle <= limit)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

FUNCTION int64_t row_of(const csr *m, int64_t entry) {
    return last_row_within(m, entry, 0);
}

/* The row's first entry that is in that column or beyond it. */
FUNCTION int64_t find_column(const csr *m, int64_t row, int64_t column) {
    int64_t low = row_start(m, row), high = row_start(m, row + 1);
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (column_of(m, middle) < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first place from `low` to `high` in a sorted array that holds at least `key`. */
FUNCTION int64_t first_reaching(GLOBAL const int64_t *sorted, int64_t low, int64_t high,
                                int64_t key) {
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where entry `to` of C, the transpose of A, comes from: in w5 if `step` says so, else by value. */
FUNCTION void set_transposed(const sparse_arguments *p, const csr *a, const csr *c,
                             GLOBAL int64_t *origins, int64_t to, int64_t from, int64_t row) {
    if (p->step) {
        set_column(c, to, row);
        origins[to] = from;
    } else {
        set_entry(c, to, row, value_at(a, from, p->conjugates));
    }
}
