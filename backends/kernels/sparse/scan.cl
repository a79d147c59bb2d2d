/* Prefix sums of the `width` counts in w0, a run of them to a thread. */

/* w1 gets each run's total. */
KERNEL void sum_runs(SPARSE_PARAMETERS) {
    FOR_EACH_ITEM(run, p.items) {
        int64_t total = 0;
        for (int64_t at = run * RUN_LENGTH; at < smaller(p.width, (run + 1) * RUN_LENGTH); at++)
            total += w0[at];
        w1[run] = total;
    }
}

/* Each count becomes the sum of those before it, and the place after the last gets the total. With
 * several runs, w1 has the sums before each. */
KERNEL void scan_runs(SPARSE_PARAMETERS) {
    FOR_EACH_ITEM(run, p.items) {
        int64_t total = p.items > 1 ? w1[run] : 0;
        for (int64_t at = run * RUN_LENGTH; at < smaller(p.width + 1, (run + 1) * RUN_LENGTH);
             at++) {
            const int64_t count = at < p.width ? w0[at] : 0;
            w0[at] = total;
            total += count;
        }
    }
}

/* C's rows start where every `step`th of such sums says. */
KERNEL void write_offsets(SPARSE_PARAMETERS) {
    const csr c = MATRIX(c);
    FOR_EACH_ITEM(row, p.items) {
        set_row_start(&c, row, w0[row * p.step]);
    }
}
