/* A stable sort of the keys in w0, which carry the entries in w1, and the transpose that it gives.
 */

/* Merges neighbouring runs of `width` keys into w2 and w3: each key counts those of the other run
 * that go before it. If `step` is set, the keys are products of the rows that w4 gives, each row is
 * sorted by itself, and w5 has where each starts, counted from `first`. */
KERNEL void merge_runs(SPARSE_PARAMETERS) {
    FOR_EACH_ITEM(at, p.items) {
        const int64_t start = p.step ? w5[w4[at]] - p.first : 0;
        const int64_t end = p.step ? w5[w4[at] + 1] - p.first : p.items;
        const int64_t pair = start + ((at - start) & -2 * p.width);
        const int64_t middle = smaller(pair + p.width, end), key = w0[at];
        const int64_t to =
            at - middle +
            (at < middle ? first_reaching(w0, middle, smaller(middle + p.width, end), key)
                         : first_reaching(w0, pair, middle, key + 1));
        w2[to] = key;
        w3[to] = w1[at];
    }
}

KERNEL void list_entries(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    FOR_EACH_ITEM(entry, p.items) {
        w0[entry] = column_of(&a, entry);
        w1[entry] = entry;
    }
}

KERNEL void write_transpose(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a), c = MATRIX(c);
    FOR_EACH_ITEM(at, p.items) {
        if (at <= c.is.rows)
            set_row_start(&c, at, first_reaching(w0, 0, a.is.entries, at));
        if (at < a.is.entries)
            set_transposed(&p, &a, &c, w5, at, w1[at], row_of(&a, w1[at]));
    }
}
