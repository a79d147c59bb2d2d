/* The kernels that only the host has. A group is one thread. */

/* Of the group's rows, which hold an equal share of A's entries and row ends. */
FUNCTION int64_t first_row_for(const csr *a, int64_t group) {
    const double share = (double)group / (double)GROUPS * (double)(a->is.rows + a->is.entries);
    return group == GROUPS ? a->is.rows : last_row_within(a, (int64_t)share, 1);
}

FUNCTION void multiply_own_rows(const sparse_arguments *p, const csr *a, const int64_t *origins,
                                const real *b, real *c, factor alpha, factor beta) {
    const int64_t end = first_row_for(a, GROUP + 1);
    for (int64_t row = first_row_for(a, GROUP); row < end; row++) {
        const int64_t start = row_start(a, row), stop = row_start(a, row + 1);
        for (int64_t j = 0; j < p->dense.cols; j++) {
            number sum = make(0, 0);
            for (int64_t entry = start; entry < stop; entry++)
                sum = plus(sum, term_at(p, a, origins, b, entry, j));
            finish_sum(&p->dense, c, row, j, sum, alpha, beta);
        }
    }
}

/* y = A x, on contiguous vectors, with the flags as constants. */
FUNCTION void multiply_plainly(csr a, bool is_wide, const real *x, real *y) {
    const int64_t end = first_row_for(&a, GROUP + 1), first = first_row_for(&a, GROUP);
    a.is.is_wide = is_wide;
    for (int64_t row = first, entry = row_start(&a, first); row < end; row++) {
        number sum = make(0, 0);
        for (const int64_t stop = row_start(&a, row + 1); entry < stop; entry++)
            sum = plus(sum, times(value_at(&a, entry, 0), number_at(x, column_of(&a, entry))));
        set_number(y, row, sum);
    }
}

/* As multiply_pieces, with no plan. */
KERNEL void multiply_rows(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    const kernel_view *b = &p.dense.b, *c = &p.dense.c;
    const factor alpha = read_factor(alpha_buffer, &p.dense.alpha);
    const factor beta = read_factor(beta_buffer, &p.dense.beta);
    if (p.dense.cols > 1 || p.step || p.conjugates || b->conjugate || c->conjugate ||
        b->row_stride != 1 || c->row_stride != 1 || !is_one(alpha) || !is_zero(beta))
        multiply_own_rows(&p, &a, w2, b_values, c_values, alpha, beta);
    else if (a.is.is_wide)
        multiply_plainly(a, true, b_values + place_of(b, 0, 0), c_values + place_of(c, 0, 0));
    else
        multiply_plainly(a, false, b_values + place_of(b, 0, 0), c_values + place_of(c, 0, 0));
}

/* A transpose by counting. Each group reads all of A, and takes its own range of the columns. */
KERNEL void count_columns(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    const int64_t first = first_item(a.is.cols, GROUP), end = first_item(a.is.cols, GROUP + 1);
    memset(w0 + first, 0, (size_t)(end - first) * sizeof *w0);
    for (int64_t entry = 0; entry < a.is.entries; entry++) {
        const int64_t column = column_of(&a, entry);
        if (column >= first && column < end)
            w0[column]++;
    }
}

KERNEL void place_columns(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a), c = MATRIX(c);
    const int64_t first = first_item(a.is.cols, GROUP), end = first_item(a.is.cols, GROUP + 1);
    for (int64_t row = 0, entry = 0; row < a.is.rows; row++)
        for (const int64_t stop = row_start(&a, row + 1); entry < stop; entry++) {
            const int64_t column = column_of(&a, entry);
            if (column >= first && column < end)
                set_transposed(&p, &a, &c, w5, w0[column]++, entry, row);
        }
}

static int by_column(const void *x, const void *y) {
    return (*(const int64_t *)x > *(const int64_t *)y) -
           (*(const int64_t *)x < *(const int64_t *)y);
}

/* A thread's arrays, each as long as a row of C. */
typedef struct {
    int64_t *seen_in, *columns; /* the last row that had each column; this row's columns */
    real *sums;
} accumulator;

/* The columns of a short row come nearly in order. A long one is quicker to pick from the marks. */
FUNCTION void sort_columns(accumulator into, int64_t count, int64_t row, int64_t cols) {
    if (count > 128 && count < cols / 64)
        qsort(into.columns, (size_t)count, sizeof *into.columns, by_column);
    for (int64_t j = 0, at = 0; count > 128 && count >= cols / 64 && at < count; j++) {
        into.columns[at] = j;
        at += into.seen_in[j] == row;
    }
    for (int64_t at = 1; count <= 128 && at < count; at++) {
        const int64_t column = into.columns[at];
        int64_t to = at;
        for (; to > 0 && into.columns[to - 1] > column; to--)
            into.columns[to] = into.columns[to - 1];
        into.columns[to] = column;
    }
}

/* Gives the row's length, and with `sums` its entries too. */
FUNCTION int64_t combine_row(const csr *a, const csr *b, int64_t row, accumulator into, bool sums) {
    int64_t count = 0;
    for (int64_t entry = row_start(a, row), end = row_start(a, row + 1); entry < end; entry++) {
        const int64_t k = column_of(a, entry);
        const number x = value_at(a, entry, 0);
        for (int64_t other = row_start(b, k), stop = row_start(b, k + 1); other < stop; other++) {
            const int64_t j = column_of(b, other);
            const bool is_new = into.seen_in[j] != row;
            into.seen_in[j] = row;
            if (sums) {
                into.columns[count] = j;
                set_number(into.sums, j,
                           plus(number_at(into.sums, j), times(x, value_at(b, other, 0))));
            }
            count += is_new;
        }
    }
    return count;
}

FUNCTION void combine_own_rows(csr a, csr b, const csr *c, accumulator into, int64_t *lengths,
                               bool is_narrow) {
    enum { ROWS_AT_ONCE = 64 };
    if (is_narrow)
        a.is.is_wide = b.is.is_wide = false;
    for (int64_t first = GROUP * ROWS_AT_ONCE; first < a.is.rows; first += GROUPS * ROWS_AT_ONCE)
        for (int64_t row = first; row < smaller(a.is.rows, first + ROWS_AT_ONCE); row++) {
            if (lengths) {
                lengths[row] = combine_row(&a, &b, row, into, false);
                continue;
            }
            const int64_t count = combine_row(&a, &b, row, into, true), start = row_start(c, row);
            sort_columns(into, count, row, b.is.cols);
            for (int64_t at = 0; at < count; at++) {
                set_entry(c, start + at, into.columns[at], number_at(into.sums, into.columns[at]));
                set_number(into.sums, into.columns[at], make(0, 0));
            }
        }
}

/* C = A B by Gustavson's method, with `width` words of w0 for each thread. If `step` is 0, w3 only
 * gets the rows' lengths. */
KERNEL void combine_rows(SPARSE_PARAMETERS) {
    const csr c = MATRIX(c);
    int64_t *own = w0 + GROUP * p.width;
    const accumulator into = {own, own + p.b.cols, (real *)(own + 2 * p.b.cols + 1)};
    memset(into.seen_in, -1, (size_t)p.b.cols * sizeof *own);
    if (p.step)
        memset(into.sums, 0, (size_t)p.b.cols * (IS_COMPLEX ? 2 : 1) * sizeof(real));
    if (p.a.is_wide || p.b.is_wide)
        combine_own_rows(MATRIX(a), MATRIX(b), &c, into, p.step ? NULL : w3, false);
    else
        combine_own_rows(MATRIX(a), MATRIX(b), &c, into, p.step ? NULL : w3, true);
}
