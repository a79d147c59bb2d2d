/* Between CSR and dense. A row of a dense B is cut into `width` runs, with a count for each in w0.
 */

typedef struct {
    int64_t row, first, end, slot;
} dense_run;

/* If `step` is set, B lies by columns, and so do the threads. */
FUNCTION dense_run run_of(const sparse_arguments *p, int64_t item) {
    const int64_t place = p->step ? item / p->c.rows : item % p->width;
    dense_run run;
    run.row = p->step ? item % p->c.rows : item / p->width;
    run.first = place * RUN_LENGTH;
    run.end = smaller(p->c.cols, run.first + RUN_LENGTH);
    run.slot = run.row * p->width + place;
    return run;
}

KERNEL void count_nonzeros(SPARSE_PARAMETERS) {
    FOR_EACH_ITEM(item, p.items) {
        const dense_run run = run_of(&p, item);
        int64_t count = 0;
        for (int64_t j = run.first; j < run.end; j++) {
            const number x = dense_at(b_values, &p.dense.b, run.row, j);
            count += x.re != 0 || x.im != 0;
        }
        w0[run.slot] = count;
    }
}

KERNEL void gather_nonzeros(SPARSE_PARAMETERS) {
    const csr c = MATRIX(c);
    FOR_EACH_ITEM(item, p.items) {
        const dense_run run = run_of(&p, item);
        int64_t entry = w0[run.slot];
        for (int64_t j = run.first; j < run.end; j++) {
            const number x = dense_at(b_values, &p.dense.b, run.row, j);
            if (x.re != 0 || x.im != 0)
                set_entry(&c, entry++, j, x);
        }
    }
}

KERNEL void scatter_entries(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    FOR_EACH_ITEM(entry, p.items) {
        store(c_values, &p.dense.c, row_of(&a, entry), column_of(&a, entry),
              value_at(&a, entry, 0));
    }
}

KERNEL void find_diagonal(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    FOR_EACH_ITEM(row, p.items) {
        const int64_t entry = find_column(&a, row, row);
        const int is_there = entry < row_start(&a, row + 1) && column_of(&a, entry) == row;
        store(c_values, &p.dense.c, row, 0, is_there ? value_at(&a, entry, 0) : make(0, 0));
    }
}
