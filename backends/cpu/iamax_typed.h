/* A template: IAMAX(n, x, inc) for elements of PARTS numbers of type REAL, whose bits fit BITS.
 * Sizes that are not NaN order as their bits do, and an integer maximum vectorises. */

static inline BITS JOIN(IAMAX, _rank)(const REAL *x, int64_t i) {
    REAL size = fabs(x[PARTS * i]);
    if (PARTS == 2)
        size += fabs(x[PARTS * i + 1]);
    BITS bits;
    memcpy(&bits, &size, sizeof bits);
    return size == size ? bits : -1;
}

static inline BITS JOIN(IAMAX, _largest)(const REAL *x, int64_t count, int inc) {
    BITS largest = -1;
    for (int64_t i = 0; i < count; i++) {
        const BITS rank = JOIN(IAMAX, _rank)(x, i * inc);
        largest = rank > largest ? rank : largest;
    }
    return largest;
}

WIDEST_VECTORS static size_t IAMAX(int n, const REAL *x, int inc) {
    BITS best = JOIN(IAMAX, _rank)(x, 0);
    int64_t where = 0;
    /* Nothing beats a NaN in first place. */
    for (int64_t start = 0; best >= 0 && start < n; start += IAMAX_BLOCK) {
        const int64_t count = n - start < IAMAX_BLOCK ? n - start : IAMAX_BLOCK;
        const REAL *block = x + PARTS * start * inc;
        /* Only a constant increment gets vector loads. */
        const BITS largest = inc == 1 ? JOIN(IAMAX, _largest)(block, count, 1)
                                      : JOIN(IAMAX, _largest)(block, count, inc);
        if (largest > best) {
            best = largest;
            where = start;
        }
    }
    while (JOIN(IAMAX, _rank)(x, where * inc) != best)
        where++;
    return (size_t)where;
}

#undef IAMAX
#undef REAL
#undef BITS
#undef PARTS
