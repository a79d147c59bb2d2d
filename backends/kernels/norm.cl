/* One pass of a matrix norm. Each element of C takes every so-manyth of a column's `inner`. */

KERNEL void fold_columns(KERNEL_PARAMETERS) {
    const share mine = share_of(&p);
    /* Neighbouring threads should read neighbouring elements, so C lies the way A does. */
    const int is_across = p.c.col_stride < p.c.row_stride;
    const int64_t reach = p.a.kl > p.a.ku ? p.a.kl : p.a.ku;
    FOR_EACH_ELEMENT(p, mine, row, col) {
        const int64_t at = row + col * p.rows;
        const int64_t i = is_across ? at / p.cols : row, j = is_across ? at % p.cols : col;
        const int64_t skipped = j - reach > i ? (j - reach - i) / p.rows * p.rows : 0;
        real total = 0;
        for (int64_t k = i + skipped; k < p.inner && k <= j + reach; k += p.rows) {
            const number x = entry(&p, a, k, j);
            const int is_plain = !IS_COMPLEX || x.re != x.re || x.im != x.im;
            const real size = is_plain ? absolute(x.re + x.im) : (real)hypot(x.re, x.im);
            total = p.operation != OP_NORM_MAX     ? total + size
                    : size > total || size != size ? size
                                                   : total;
        }
        store_part(c, p.c_type, parts_in(p.c_type) * index_of(&p.c, i, j), total);
        if (parts_in(p.c_type) == 2)
            store_part(c, p.c_type, 2 * index_of(&p.c, i, j) + 1, 0);
    }
}
