/* C = A B with all three sparse: every product of two entries is listed, sorted by its column
 * within its row, and summed with its equals. A thread to a product, so a long row is no slower.
 * The products are taken a stretch of rows at a time; `first` is the number of the stretch's first.
 */

/* w0 gets the products of each entry of A. */
KERNEL void count_products(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a), b = MATRIX(b);
    FOR_EACH_ITEM(entry, p.items) {
        const int64_t k = column_of(&a, entry);
        w0[entry] = row_start(&b, k + 1) - row_start(&b, k);
    }
}

/* From their prefix sums: w5 gets each row's first product, and w1 the least that its length can
 * be, which is the mean of B's rows that it combines. */
KERNEL void measure_rows(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    FOR_EACH_ITEM(row, p.items) {
        const int64_t start = row_start(&a, row), end = row_start(&a, smaller(row + 1, a.is.rows));
        w5[row] = w0[start];
        w1[row] = start < end ? (w0[end] - w0[start]) / (end - start) : 0;
    }
}

/* With those prefix sums in w2: w0 gets each product's column, w1 its entry of A, and w4 its row.
 */
KERNEL void expand_products(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a), b = MATRIX(b);
    FOR_EACH_ITEM(at, p.items) {
        const int64_t entry = first_reaching(w2, 0, a.is.entries, p.first + at + 1) - 1;
        w0[at] = column_of(&b, row_start(&b, column_of(&a, entry)) + p.first + at - w2[entry]);
        w1[at] = entry;
        w4[at] = row_of(&a, entry);
    }
}

/* Once sorted: w2 gets 1 for the first product of each entry of C. */
KERNEL void flag_firsts(SPARSE_PARAMETERS) {
    FOR_EACH_ITEM(at, p.items) {
        w2[at] = at == 0 || w0[at] != w0[at - 1] || w4[at] != w4[at - 1];
    }
}

/* From the flags' prefix sums: w3 gets the length of each row from `step` on. */
KERNEL void count_firsts(SPARSE_PARAMETERS) {
    FOR_EACH_ITEM(at, p.items) {
        const int64_t row = p.step + at;
        w3[row] = w2[w5[row + 1] - p.first] - w2[w5[row] - p.first];
    }
}

/* `step` is the stretch's first row. */
KERNEL void sum_products(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a), b = MATRIX(b), c = MATRIX(c);
    FOR_EACH_ITEM(first, p.items) {
        if (w2[first + 1] == w2[first])
            continue;
        number sum = make(0, 0);
        for (int64_t at = first; at < p.items && w2[at + 1] == w2[first + 1]; at++) {
            const int64_t partner = find_column(&b, column_of(&a, w1[at]), w0[first]);
            sum = plus(sum, times(value_at(&a, w1[at], 0), value_at(&b, partner, 0)));
        }
        set_entry(&c, row_start(&c, p.step) + w2[first], w0[first], sum);
    }
}
