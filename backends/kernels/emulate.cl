/* The two ends of a single-precision product on half-precision units.
 *
 * Each line (a row of A, a column of B) is scaled by a power of two to a largest element of about
 * 2^15, and each element becomes high + low, of 11 bits each. A stretch of the sum is then one
 * product of three times the depth, with the small terms first:
 *
 *     [ A_low  A_high  A_high ] [ B_high ; B_low ; B_high ]
 *
 * The last third comes from the stretch before, round the circle. So a term's large part meets its
 * small ones in a sum that is rounded to nearest, and not in the tensor cores, which truncate.
 *
 * In the small terms, low is multiplied by 2^6 and high by 2^-6, so that an element keeps its bits
 * down to 2^-8. The guard counts the smaller ones. Where they could matter, and where a line is not
 * finite or is near the ends of the range, the tile of C is computed afresh in single precision.
 *
 * A complex product is a real one: an element of A becomes [re -im; im re], and one of B [re; im].
 * Only the single-precision types use these kernels. */

enum { IS_SINGLE = sizeof(real) == sizeof(float), REALS = IS_COMPLEX ? 2 : 1 };
enum { RUN = 8, RUNS_AT_ONCE = LARGEST_GROUP / SPLIT_LINES };

/* One store. */
typedef struct __attribute__((aligned(16))) {
    unsigned short of[RUN];
} run_of_halves;

/* A group does the work of LARGEST_GROUP threads, however many it has. */
#define FOR_EACH_SLOT for (int slot = (int)MEMBER; slot < LARGEST_GROUP; slot += (int)GROUP_SIZE)

FUNCTION unsigned size_bits(float value) {
    single x;
    x.value = value;
    return x.bits & 0x7FFFFFFF;
}

FUNCTION float with_bits(unsigned bits) {
    single x;
    x.bits = bits;
    return x.value;
}

/* To nearest, for a number in range. Quicker than to_half, and a tie goes where it is told. */
FUNCTION unsigned short nearest_half(float value, int ties_go_out) {
    const unsigned size = (size_bits(value * 0x1p-112f) + (ties_go_out ? 0x1000U : 0xFFFU)) >> 13;
    return (unsigned short)(size | (value < 0 ? 0x8000U : 0));
}

FUNCTION float value_of_half(unsigned bits) {
    return with_bits((bits & 0x8000) << 16 | (bits & 0x7FFF) << 13) * 0x1p112f;
}

/* A slot's line among the group's, and its first run. Neighbours read neighbouring memory. */
FUNCTION int line_of(const kernel_arguments *p, int slot) {
    return p->a.row_stride == 1 ? slot % SPLIT_LINES : slot / RUNS_AT_ONCE;
}

FUNCTION int turn_of(const kernel_arguments *p, int slot) {
    return p->a.row_stride == 1 ? slot / SPLIT_LINES : slot % RUNS_AT_ONCE;
}

/* RUN real numbers of row i from the `first` on, with zeros past its end. */
FUNCTION void load_run(const kernel_arguments *p, GLOBAL const real *a, int64_t i, int64_t first,
                       float run[RUN]) {
    const int64_t l = first / REALS, left = p->inner - l;
    const int64_t start = p->a.offset + i * p->a.row_stride + l * p->a.col_stride;
    UNROLLED
    for (int at = 0; at < RUN; at += REALS) {
        const int64_t step = at / REALS;
        const number x = step < left ? number_at(a, start + step * p->a.col_stride) : make(0, 0);
        run[at] = (float)x.re;
        if (IS_COMPLEX)
            run[at + 1] = (float)(p->a.conjugate ? -x.im : x.im);
    }
}

/* As bits, in which a NaN is the largest. */
FUNCTION unsigned largest_in(const kernel_arguments *p, GLOBAL const real *a, int64_t i, int turn) {
    unsigned largest = 0;
    for (int64_t first = (int64_t)turn * RUN; first < REALS * p->inner;
         first += (int64_t)RUNS_AT_ONCE * RUN) {
        float run[RUN];
        load_run(p, a, i, first, run);
        UNROLLED
        for (int at = 0; at < RUN; at++)
            largest = size_bits(run[at]) > largest ? size_bits(run[at]) : largest;
    }
    return largest;
}

/* What undoes a line's scaling; 0, which the guard refuses, if the line cannot be scaled. */
FUNCTION float unscaling_for(unsigned largest) {
    const unsigned exponent = largest >> 23;
    return largest == 0                       ? 1
           : exponent < 15 || exponent == 255 ? 0
                                              : with_bits((exponent - 14) << 23);
}

/* Element `at` of the run in one of the rows that a complex row of A becomes. */
FUNCTION float in_real_row(const float run[RUN], int at, int row) {
    return row ? run[at ^ 1] : at % 2 ? -run[at] : run[at];
}

/* The ties of `low` shrink A's elements and enlarge B's: two that went the same way and the omitted
 * low by low could pass 4 epsilons together. */
FUNCTION void store_parts(const kernel_arguments *p, GLOBAL run_of_halves *to, int64_t apart,
                          int64_t next_stretch, const float run[RUN], float scale, int row) {
    const int is_left = p->operation == OP_SPLIT_LEFT;
    run_of_halves high, shrunk, low;
    UNROLLED
    for (int at = 0; at < RUN; at++) {
        const float x = scale * (IS_COMPLEX && is_left ? in_real_row(run, at, row) : run[at]);
        high.of[at] = nearest_half(x, 1);
        const float rounded = value_of_half(high.of[at]), rest = x - rounded;
        shrunk.of[at] = nearest_half(rounded * 0x1p-6f, 1);
        low.of[at] = nearest_half(rest * 0x1p6f, ((rest < 0) == (x < 0)) != is_left);
    }
    to[is_left ? 0 : apart] = low;
    to[is_left ? apart : 0] = shrunk;
    to[next_stretch + 2 * apart] = high;
}

/* Gives the number of elements that lose bits. */
FUNCTION unsigned split_line(const kernel_arguments *p, GLOBAL const real *a, GLOBAL real *c,
                             int64_t i, int turn, float scale) {
    const int stretch = (int)from_bits(p->alpha.re);
    const int rows = p->operation == OP_SPLIT_LEFT ? REALS : 1;
    unsigned small = 0;
    int64_t earlier = 0; /* the terms of the earlier stretches */
    for (int place = turn * RUN;; place += RUNS_AT_ONCE * RUN) {
        for (; place >= stretch; place -= stretch)
            earlier += stretch;
        if (3 * earlier >= p->cols)
            return small;
        float run[RUN];
        load_run(p, a, i, earlier + place, run);
        UNROLLED
        for (int at = 0; at < RUN; at++)
            small += run[at] != 0 && size_bits(scale * run[at]) < size_bits(0x1p-8f);
        const int64_t to_next = 3 * (3 * (earlier + stretch) < p->cols ? stretch : -earlier);
        for (int row = 0; row < rows; row++) {
            const int64_t start = (i * rows + row) * p->cols + 3 * earlier + place;
            store_parts(p, (GLOBAL run_of_halves *)c + start / RUN, stretch / RUN, to_next / RUN,
                        run, scale, row);
        }
    }
}

/* A group to SPLIT_LINES rows of A. C is a whole buffer, by rows, and alpha the length of a
 * stretch. A row of B gets what undoes the scaling, and the count of small elements. */
KERNEL void split_factor(KERNEL_PARAMETERS) {
    SHARED unsigned largest[SPLIT_LINES], found[SPLIT_LINES][RUNS_AT_ONCE + 1];
    for (int64_t top = GROUP * SPLIT_LINES; IS_SINGLE && top < p.rows;
         top += GROUPS * SPLIT_LINES) {
        const int lines = p.rows - top < SPLIT_LINES ? (int)(p.rows - top) : SPLIT_LINES;
        LOCAL_BARRIER;
        FOR_EACH_SLOT {
            const int line = line_of(&p, slot), turn = turn_of(&p, slot);
            found[line][turn] = line < lines ? largest_in(&p, a, top + line, turn) : 0;
        }
        LOCAL_BARRIER;
        for (int line = (int)MEMBER; line < SPLIT_LINES; line += (int)GROUP_SIZE) {
            unsigned so_far = 0;
            for (int turn = 0; turn < RUNS_AT_ONCE; turn++)
                so_far = found[line][turn] > so_far ? found[line][turn] : so_far;
            largest[line] = so_far;
        }
        LOCAL_BARRIER;
        FOR_EACH_SLOT {
            const int line = line_of(&p, slot), turn = turn_of(&p, slot);
            const float scale = with_bits((254U << 23) - size_bits(unscaling_for(largest[line])));
            if (line < lines)
                found[line][turn] = split_line(&p, a, c, top + line, turn, scale);
        }
        LOCAL_BARRIER;
        for (int line = (int)MEMBER; line < lines; line += (int)GROUP_SIZE) {
            real small = 0;
            for (int turn = 0; turn < RUNS_AT_ONCE; turn++)
                small += (real)found[line][turn];
            store(b, &p.b, top + line, 0, make(unscaling_for(largest[line]), 0));
            store(b, &p.b, top + line, 1, make(small, 0));
        }
    }
}

enum { PATCH = 4, PATCHES = GUARDED_SIDE / PATCH, REDONE_DEPTH = 16 };
enum { SLICE_SIDE = GUARDED_SIDE + PATCH, SLICE_LENGTH = REDONE_DEPTH * SLICE_SIDE };

FUNCTION number product_at(const kernel_arguments *p, GLOBAL const real *c, int64_t i, int64_t j) {
    return number_at(c, i + j * p->c.col_stride);
}

/* Unscales a slot's part of one row of the tile, and says whether the guard refuses any of it.
 * Within those limits of the scale, the plain product neither overflows nor underflows. A small
 * element errs by at most 2^-15 in its term, and all of them together may cost a quarter of an ulp.
 */
FUNCTION int unscale_row(const kernel_arguments *p, GLOBAL real *c, int64_t i, int64_t left) {
    enum { COUNT = PATCH * PATCH, APART = GUARDED_SIDE / COUNT };
    const real row_unscaling = product_at(p, c, i, p->cols).re;
    const real row_small = product_at(p, c, i, p->cols + 1).re;
    number sums[COUNT];
    real unscalings[COUNT];
    int is_refused = 0;
    UNROLLED
    for (int at = 0; at < COUNT; at++) {
        const int64_t j = left + (int64_t)at * APART < p->cols ? left + (int64_t)at * APART : left;
        const real small = row_small + product_at(p, c, p->rows + 1, j).re;
        sums[at] = product_at(p, c, i, j);
        unscalings[at] = row_unscaling * product_at(p, c, p->rows, j).re;
        is_refused |= !(unscalings[at] >= 0x1p-110f && unscalings[at] <= 0x1p64f &&
                        absolute(sums[at].re) + absolute(sums[at].im) >= 1024 * small);
    }
    UNROLLED
    for (int at = 0; at < COUNT; at++)
        if (left + (int64_t)at * APART < p->cols)
            set_number(c, i + (left + (int64_t)at * APART) * p->c.col_stride,
                       times_real(unscalings[at], sums[at]));
    return is_refused;
}

/* REDONE_DEPTH terms of `lines` rows of A or columns of B, with zeros beyond. */
FUNCTION void load_terms(LOCAL number *slice, GLOBAL const real *buffer, int64_t start,
                         int64_t line_stride, int64_t term_stride, int64_t lines, int64_t terms,
                         int64_t is_conjugate) {
    UNROLLED
    for (int turn = 0; turn < GUARDED_SIDE * REDONE_DEPTH / LARGEST_GROUP; turn++) {
        const int at = (int)MEMBER + turn * LARGEST_GROUP;
        const int line = line_stride == 1 ? at % GUARDED_SIDE : at / REDONE_DEPTH;
        const int l = line_stride == 1 ? at / GUARDED_SIDE : at % REDONE_DEPTH;
        const number x = line < lines && l < terms
                             ? number_at(buffer, start + line * line_stride + l * term_stride)
                             : make(0, 0);
        slice[l * SLICE_SIDE + line] = is_conjugate ? conjugate(x) : x;
    }
}

/* The plain product in a tile, if `terms` is not 0. Each thread of a full group sums a patch. */
FUNCTION void redo_by_patches(const kernel_arguments *p, GLOBAL const real *a, GLOBAL const real *b,
                              GLOBAL real *c, LOCAL number *slices, int64_t top, int64_t left,
                              int64_t terms) {
    LOCAL number *of_a = slices, *of_b = slices + SLICE_LENGTH;
    const int row = (int)MEMBER % PATCHES * PATCH, col = (int)MEMBER / PATCHES * PATCH;
    number sums[PATCH * PATCH];
    UNROLLED
    for (int at = 0; at < PATCH * PATCH; at++)
        sums[at] = make(0, 0);
    for (int64_t first = 0; first < terms; first += REDONE_DEPTH) {
        LOCAL_BARRIER;
        load_terms(of_a, a, p->a.offset + top * p->a.row_stride + first * p->a.col_stride,
                   p->a.row_stride, p->a.col_stride, p->rows - top, terms - first, p->a.conjugate);
        load_terms(of_b, b, p->b.offset + left * p->b.col_stride + first * p->b.row_stride,
                   p->b.col_stride, p->b.row_stride, p->cols - left, terms - first, p->b.conjugate);
        LOCAL_BARRIER;
        UNROLLED
        for (int l = 0; l < REDONE_DEPTH; l++)
            for (int at = 0; at < PATCH * PATCH; at++)
                sums[at] = plus(sums[at], times(of_a[l * SLICE_SIDE + row + at % PATCH],
                                                of_b[l * SLICE_SIDE + col + at / PATCH]));
    }
    UNROLLED
    for (int at = 0; at < PATCH * PATCH; at++) {
        const int64_t i = top + row + at % PATCH, j = left + col + at / PATCH;
        if (terms > 0 && i < p->rows && j < p->cols)
            set_number(c, i + j * p->c.col_stride, sums[at]);
    }
}

/* The same for a group of any size. */
FUNCTION void redo_by_elements(const kernel_arguments *p, GLOBAL const real *a,
                               GLOBAL const real *b, GLOBAL real *c, int64_t top, int64_t left) {
    for (int at = (int)MEMBER; at < GUARDED_SIDE * GUARDED_SIDE; at += (int)GROUP_SIZE) {
        const int64_t i = top + at % GUARDED_SIDE, j = left + at / GUARDED_SIDE;
        if (i < p->rows && j < p->cols)
            store(c, &p->c, i, j, sum_terms(p, a, b, i, j));
    }
}

/* A group to a tile of C, whose scaled sums lie by columns. Two more columns hold what split_factor
 * found for the rows, and two more rows that for the columns. In their corner, the first element
 * becomes 1 if a tile stands, and the one below it if a tile is computed afresh. */
KERNEL void unscale_product(KERNEL_PARAMETERS) {
    SHARED int is_refused;
    SHARED number __attribute__((aligned(16))) slices[2 * SLICE_LENGTH];
    const int64_t down = (p.rows + GUARDED_SIDE - 1) / GUARDED_SIDE;
    const int64_t tiles = down * ((p.cols + GUARDED_SIDE - 1) / GUARDED_SIDE);
    for (int64_t tile = GROUP; tile < IS_SINGLE * tiles; tile += GROUPS) {
        const int64_t top = tile % down * GUARDED_SIDE, left = tile / down * GUARDED_SIDE;
        LOCAL_BARRIER;
        if (MEMBER == 0)
            is_refused = 0;
        LOCAL_BARRIER;
        FOR_EACH_SLOT {
            const int64_t i = top + slot % GUARDED_SIDE, j = left + slot / GUARDED_SIDE;
            if (i < p.rows && j < p.cols && unscale_row(&p, c, i, j))
                is_refused = 1;
        }
        BARRIER;
        if (MEMBER == 0)
            store(c, &p.c, p.rows + is_refused, p.cols, make(1, 0));
        const int is_full_group = GROUP_SIZE == LARGEST_GROUP;
        if (is_refused && !is_full_group)
            redo_by_elements(&p, a, b, c, top, left);
        redo_by_patches(&p, a, b, c, slices, top, left, is_refused && is_full_group ? p.inner : 0);
    }
}
