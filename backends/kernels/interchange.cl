/* LAPACK's laswp. A thread takes a column through all the swaps, since their order counts. */
KERNEL void interchange_rows(KERNEL_PARAMETERS) {
    GLOBAL const int64_t *pivots = (GLOBAL const int64_t *)a + p.a.offset;
    const int is_backward = read_factor(alpha_buffer, &p.alpha).value.re < 0;
    for (int64_t j = share_of(&p).col; j < p.cols; j += p.col_threads)
        for (int64_t step = 0; step < p.inner; step++) {
            const int64_t i = is_backward ? p.inner - 1 - step : step;
            const int64_t one = index_of(&p.c, i, j);
            const int64_t other = index_of(&p.c, pivots[i * p.a.col_stride], j);
            const number x = number_at(c, one);
            set_number(c, one, number_at(c, other));
            set_number(c, other, x);
        }
}
