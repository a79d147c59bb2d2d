/* Sums and searches. Each group makes a partial result; one more group combines them. */

/* dot: the real and imaginary sums. asum and sum: the sum. A search: the best rank, and where.
 * nrm2: the squares of middling, tiny and huge numbers, summed apart as Blue does. */
typedef struct {
    wide first, second, third;
    int64_t where;
} partial;

#if WIDE_IS_DOUBLE
#define TINY_LIMIT 0x1p-511
#define HUGE_LIMIT 0x1p486
#define TINY_SCALE 0x1p537
#define HUGE_SCALE 0x1p-538
#else
#define TINY_LIMIT 0x1p-63f
#define HUGE_LIMIT 0x1p52f
#define TINY_SCALE 0x1p75f
#define HUGE_SCALE 0x1p-76f
#endif

FUNCTION void add_square(partial *sum, real part) {
    const wide size = absolute(part);
    if (sizeof(real) < sizeof(wide) || !(size < TINY_LIMIT || size > HUGE_LIMIT))
        sum->first += size * size;
    else if (size < TINY_LIMIT)
        sum->second += (size * TINY_SCALE) * (size * TINY_SCALE);
    else
        sum->third += (size * HUGE_SCALE) * (size * HUGE_SCALE);
}

/* Times `scale`, a power of two, which is applied before the norm can overflow or lose digits. */
FUNCTION wide norm_of(partial sum, wide scale) {
    if (sum.third > 0)
        return sqrt(sum.third + sum.first * HUGE_SCALE * HUGE_SCALE) * (scale / HUGE_SCALE);
    if (sum.second > 0)
        return hypot(sqrt(sum.first) * scale, sqrt(sum.second) * (scale / TINY_SCALE));
    return sqrt(sum.first) * scale;
}

FUNCTION int is_search(int64_t operation) {
    return operation == OP_IAMAX || operation == OP_IAMIN || operation == OP_IMAX ||
           operation == OP_IMIN;
}

FUNCTION partial empty_sum(int64_t operation) {
    partial sum;
    sum.first = is_search(operation) ? -INFINITY : 0;
    sum.second = sum.third = 0;
    sum.where = -1;
    return sum;
}

FUNCTION partial combined(int64_t operation, partial x, partial y) {
    if (is_search(operation))
        return y.first > x.first || (y.first == x.first && y.where < x.where) ? y : x;
    x.first += y.first;
    x.second += y.second;
    x.third += y.third;
    return x;
}

/* Every member of the group calls this, and gets the total. `sums` has a place for each. */
FUNCTION partial group_total(int64_t operation, LOCAL partial *sums, partial sum) {
    BARRIER;
    sums[MEMBER] = sum;
    for (int64_t apart = GROUP_SIZE / 2; apart > 0; apart /= 2) {
        BARRIER;
        if (MEMBER < apart)
            sums[MEMBER] = combined(operation, sums[MEMBER], sums[MEMBER + apart]);
    }
    BARRIER;
    return sums[0];
}

FUNCTION void add_element(int operation, partial *sum, number x, number y, int64_t i) {
    const real size = absolute(x.re) + absolute(x.im);
    const real measure = operation == OP_IMAX || operation == OP_IMIN ? x.re : size;
    const real rank = operation == OP_IAMIN || operation == OP_IMIN ? -measure : measure;
    if (operation == OP_DOT) {
        sum->first += (wide)x.re * y.re;
        if (IS_COMPLEX) {
            sum->first -= (wide)x.im * y.im;
            sum->second += (wide)x.re * y.im + (wide)x.im * y.re;
        }
    } else if (operation == OP_NRM2) {
        add_square(sum, x.re);
        if (IS_COMPLEX)
            add_square(sum, x.im);
    } else if (operation == OP_ASUM) {
        sum->first += size;
    } else if (operation == OP_SUM) {
        sum->first += (wide)x.re + x.im;
    } else if (rank > sum->first || (i == 0 && rank != rank)) {
        /* Nothing beats a NaN in first place, and a NaN elsewhere beats nothing. */
        sum->first = rank != rank ? INFINITY : rank;
        sum->where = i;
    }
}

FUNCTION number load_step(GLOBAL const real *start, int64_t step, int at, int64_t is_conjugate) {
    const real im = IS_COMPLEX ? start[at * step + 1] : 0;
    return make(start[at * step], is_conjugate ? -im : im);
}

/* `operation` is a constant, so that each has a loop of its own. */
FUNCTION void add_column(int operation, const kernel_arguments *p, partial *sum,
                         GLOBAL const real *a, GLOBAL const real *b, int64_t i, int64_t j) {
    const int64_t apart = p->row_threads, parts = IS_COMPLEX ? 2 : 1;
    const int64_t a_step = parts * apart * p->a.row_stride,
                  b_step = parts * apart * p->b.row_stride;
    for (; i + (AT_ONCE - 1) * apart < p->rows; i += AT_ONCE * apart) {
        GLOBAL const real *x_start = a + place_of(&p->a, i, j);
        GLOBAL const real *y_start = operation == OP_DOT ? b + place_of(&p->b, i, j) : a;
        number x[AT_ONCE], y[AT_ONCE];
        for (int at = 0; at < AT_ONCE; at++) {
            x[at] = load_step(x_start, a_step, at, p->a.conjugate);
            y[at] = operation == OP_DOT ? load_step(y_start, b_step, at, p->b.conjugate) : x[at];
        }
        for (int at = 0; at < AT_ONCE; at++)
            add_element(operation, sum, x[at], y[at], i + at * apart);
    }
    for (; i < p->rows; i += apart) {
        const number x = load(a, &p->a, i, j);
        add_element(operation, sum, x, operation == OP_DOT ? load(b, &p->b, i, j) : x, i);
    }
}

FUNCTION void store_result(const kernel_arguments *p, GLOBAL real *c, partial sum) {
    const int64_t at = p->c.offset;
    const wide value = p->operation == OP_NRM2 ? norm_of(sum, 1) : sum.first;
    const wide imaginary = p->operation == OP_DOT ? sum.second : 0;
    /* Where every rank is -Inf, none has been taken. */
    if (sum.where < 0 && p->rows > 0 && p->operation != OP_IAMAX)
        sum.where = 0;
    if (p->c_type == TYPE_I32) {
        ((GLOBAL int *)c)[at] = (int)sum.where;
    } else if (p->c_type == TYPE_I64) {
        ((GLOBAL int64_t *)c)[at] = sum.where;
    } else if (p->c_type == TYPE_F64) {
        ((GLOBAL wide *)c)[at] = value;
    } else if (p->c_type == TYPE_F32) {
        c[at] = (real)value;
    } else {
        c[2 * at] = (real)value;
        c[2 * at + 1] = (real)(p->c.conjugate ? -imaginary : imaginary);
    }
}

KERNEL void reduce(KERNEL_PARAMETERS) {
    SHARED partial sums[LARGEST_GROUP];
    GLOBAL partial *partials = (GLOBAL partial *)scratch;
    const share mine = share_of(&p);
    partial sum = empty_sum(p.operation);
    for (int64_t at = MEMBER; at < p.partials; at += GROUP_SIZE)
        sum = combined(p.operation, sum, partials[at]);
    for (int64_t j = mine.col; j < p.cols; j += p.col_threads) {
        if (p.operation == OP_DOT)
            add_column(OP_DOT, &p, &sum, a, b, mine.row, j);
        else if (p.operation == OP_NRM2)
            add_column(OP_NRM2, &p, &sum, a, b, mine.row, j);
        else if (p.operation == OP_ASUM)
            add_column(OP_ASUM, &p, &sum, a, b, mine.row, j);
        else if (p.operation == OP_SUM)
            add_column(OP_SUM, &p, &sum, a, b, mine.row, j);
        else if (p.operation == OP_IAMIN)
            add_column(OP_IAMIN, &p, &sum, a, b, mine.row, j);
        else if (!IS_COMPLEX && p.operation == OP_IMAX)
            add_column(OP_IMAX, &p, &sum, a, b, mine.row, j);
        else if (!IS_COMPLEX && p.operation == OP_IMIN)
            add_column(OP_IMIN, &p, &sum, a, b, mine.row, j);
        else
            add_column(OP_IAMAX, &p, &sum, a, b, mine.row, j);
    }
    sum = group_total(p.operation, sums, sum);
    if (MEMBER == 0 && GROUPS > 1)
        partials[GROUP] = sum;
    else if (MEMBER == 0)
        store_result(&p, c, sum);
}
