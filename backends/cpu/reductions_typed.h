/* A template, for elements of PARTS numbers of type REAL, whose bits fit BITS. It ends each name
 * in LETTER. */

/* `search` is a constant wherever these are inlined, so that each has a loop of its own. */
INLINED REAL TYPED(measure)(bmx_operation search, const REAL *x, int64_t i) {
    if (has_sign(search))
        return x[i];
    return PARTS == 1 ? fabs(x[i]) : fabs(x[2 * i]) + fabs(x[2 * i + 1]);
}

/* Numbers order as these integers do, whose maximum vectorises. The two zeros get one rank, and
 * NaN the lowest. */
INLINED BITS TYPED(rank)(bmx_operation search, const REAL *x, int64_t i) {
    const REAL measure = TYPED(measure)(search, x, i);
    BITS rank;
    memcpy(&rank, &measure, sizeof rank);
    if (has_sign(search) && rank < 0)
        rank = -(rank & MAX_BITS);
    if (wants_smallest(search))
        rank = -rank;
    return measure == measure ? rank : -MAX_BITS;
}

INLINED BITS TYPED(best_rank)(bmx_operation search, const REAL *x, int64_t count, int inc) {
    BITS best = -MAX_BITS;
    for (int64_t i = 0; i < count; i++) {
        const BITS rank = TYPED(rank)(search, x, i * inc);
        best = rank > best ? rank : best;
    }
    return best;
}

INLINED size_t TYPED(find)(bmx_operation search, int n, const REAL *x, int inc) {
    BITS best = TYPED(rank)(search, x, 0);
    int64_t where = 0;
    /* Nothing beats a NaN in first place. */
    for (int64_t start = 0; best > -MAX_BITS && start < n; start += SEARCH_BLOCK) {
        const int64_t count = n - start < SEARCH_BLOCK ? n - start : SEARCH_BLOCK;
        const REAL *block = x + PARTS * start * inc;
        /* Only a constant increment gets vector loads. */
        const BITS rank = inc == 1 ? TYPED(best_rank)(search, block, count, 1)
                                   : TYPED(best_rank)(search, block, count, inc);
        if (rank > best) {
            best = rank;
            where = start;
        }
    }
    while (TYPED(rank)(search, x, where * inc) != best)
        where++;
    return (size_t)where;
}

WIDEST_VECTORS static size_t TYPED(iamax)(int n, const REAL *x, int inc) {
    return TYPED(find)(BMX_OP_IAMAX, n, x, inc);
}

WIDEST_VECTORS static size_t TYPED(iamin)(int n, const REAL *x, int inc) {
    return TYPED(find)(BMX_OP_IAMIN, n, x, inc);
}

static REAL TYPED(amax)(int n, const REAL *x, int inc) {
    return TYPED(measure)(BMX_OP_IAMAX, x, (int64_t)TYPED(iamax)(n, x, inc) * inc);
}

static REAL TYPED(amin)(int n, const REAL *x, int inc) {
    return TYPED(measure)(BMX_OP_IAMIN, x, (int64_t)TYPED(iamin)(n, x, inc) * inc);
}

#if PARTS == 1
WIDEST_VECTORS static size_t TYPED(imax)(int n, const REAL *x, int inc) {
    return TYPED(find)(BMX_OP_IMAX, n, x, inc);
}

WIDEST_VECTORS static size_t TYPED(imin)(int n, const REAL *x, int inc) {
    return TYPED(find)(BMX_OP_IMIN, n, x, inc);
}

static REAL TYPED(max)(int n, const REAL *x, int inc) {
    return x[(int64_t)TYPED(imax)(n, x, inc) * inc];
}

static REAL TYPED(min)(int n, const REAL *x, int inc) {
    return x[(int64_t)TYPED(imin)(n, x, inc) * inc];
}
#endif

/* In double precision, as the devices' kernel sums. */
WIDEST_VECTORS static REAL TYPED(sum)(int n, const REAL *x, int inc) {
    enum { STEP = SUM_LANES / PARTS };
    double total = 0;
    int64_t i = 0;
    if (inc == 1 && n >= STEP) {
        double sums[SUM_LANES] = {0};
        for (; i + STEP <= n; i += STEP)
            for (int lane = 0; lane < SUM_LANES; lane++)
                sums[lane] += x[PARTS * i + lane];
        for (int half = SUM_LANES / 2; half > 0; half /= 2)
            for (int lane = 0; lane < half; lane++)
                sums[lane] += sums[lane + half];
        total = sums[0];
    }
    for (; i < n; i++)
        total += PARTS == 1 ? x[i * inc] : (double)x[2 * i * inc] + x[2 * i * inc + 1];
    return (REAL)total;
}

static const bmx_function TYPED(reductions)[BMX_ROUTINES] = {
#if PARTS == 1
    [BMX_IMAX] = (bmx_function)TYPED(imax),   [BMX_MAX] = (bmx_function)TYPED(max),
    [BMX_IMIN] = (bmx_function)TYPED(imin),   [BMX_MIN] = (bmx_function)TYPED(min),
#endif
    [BMX_IAMAX] = (bmx_function)TYPED(iamax), [BMX_AMAX] = (bmx_function)TYPED(amax),
    [BMX_IAMIN] = (bmx_function)TYPED(iamin), [BMX_AMIN] = (bmx_function)TYPED(amin),
    [BMX_SUM] = (bmx_function)TYPED(sum)};

#undef LETTER
#undef REAL
#undef BITS
#undef MAX_BITS
#undef PARTS
