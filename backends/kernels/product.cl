/* C = alpha A B + beta C for any structure and strides, a thread to an element of C. */

FUNCTION number term_of(const kernel_arguments *p, GLOBAL const real *a, int64_t i, int64_t l,
                        number y) {
    if (i == l && p->a_is_unit)
        return y;
    if (i == l && p->a_structure == IS_HERMITIAN)
        return times_real(load(a, &p->a, i, i).re, y);
    if (is_stored(&p->a, i, l))
        return times(load(a, &p->a, i, l), y);
    const number mirrored = load(a, &p->a, l, i);
    return times(p->a_structure == IS_HERMITIAN ? conjugate(mirrored) : mirrored, y);
}

/* Row i of A times column j of B. `terms` counts them all, and the sum has every step-th. */
typedef struct {
    number sum;
    int64_t terms;
} partial_product;

FUNCTION partial_product sum_terms(const kernel_arguments *p, GLOBAL const real *a,
                                   GLOBAL const real *b, int64_t i, int64_t j, int first,
                                   int step) {
    const int is_mirrored = p->a_structure == IS_SYMMETRIC || p->a_structure == IS_HERMITIAN;
    const int64_t before = is_mirrored ? p->a.kl + p->a.ku : p->a.kl;
    const int64_t after = is_mirrored ? before : p->a.ku;
    const int64_t start = i > before ? i - before : 0;
    const int64_t end = i + after < p->inner ? i + after + 1 : p->inner;
    partial_product part;
    part.sum = make(0, 0);
    part.terms = end - start;
    /* Neighbouring rows then reach a column of A together. */
    const int64_t aligned = start / step * step + first;
    for (int64_t l = aligned < start ? aligned + step : aligned; l < end; l += step)
        part.sum = plus(part.sum, term_of(p, a, i, l, load(b, &p->b, l, j)));
    return part;
}

FUNCTION void finish_product(const kernel_arguments *p, GLOBAL real *c, int64_t i, int64_t j,
                             partial_product whole, factor alpha, factor beta) {
    if (whole.terms > 0)
        finish_sum(p, c, i, j, whole.sum, alpha, beta);
    else
        update(p, c, i, j, whole.sum, beta);
}

KERNEL void product(KERNEL_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const share mine = share_of(&p);
    a = member_of(a, &p.a, mine);
    b = member_of(b, &p.b, mine);
    c = member_of(c, &p.c, mine);
    FOR_EACH_ELEMENT(p, mine, i, j) {
        if (is_stored(&p.c, i, j))
            finish_product(&p, c, i, j, sum_terms(&p, a, b, i, j, 0, 1), alpha, beta);
    }
}

/* For long rows and one column: a group of LARGEST_GROUP to TILE_SIDE rows, and TILE_SIDE threads
 * to each sum. */
KERNEL void multiply_vector(KERNEL_PARAMETERS) {
    SHARED number sums[LARGEST_GROUP];
    /* Neighbouring threads read neighbouring elements. */
    const int is_by_columns = p.a.row_stride == 1 && !p.a.row_bend;
    const int line = is_by_columns ? (int)MEMBER % TILE_SIDE : (int)MEMBER / TILE_SIDE;
    const int first = is_by_columns ? (int)MEMBER / TILE_SIDE : (int)MEMBER % TILE_SIDE;
    const int64_t row = GROUP * TILE_SIDE + line, i = row < p.rows ? row : p.rows - 1;
    partial_product part = sum_terms(&p, a, b, i, 0, first, TILE_SIDE);
    sums[first * TILE_SIDE + line] = part.sum;
    LOCAL_BARRIER;
    if (first == 0 && row < p.rows) {
        for (int other = 1; other < TILE_SIDE; other++)
            part.sum = plus(part.sum, sums[other * TILE_SIDE + line]);
        finish_product(&p, c, i, 0, part, read_factor(alpha_buffer, &p.alpha),
                       read_factor(beta_buffer, &p.beta));
    }
}

/* For a batch of small, general products: a group of LARGEST_GROUP to a member, and a thread to
 * four elements of C. The factors pass through shared memory, a slice of the sum at a time. The
 * kernel is bound by its instructions, so places within a member are counted in 32 bits. */
enum {
    SLICE = IS_COMPLEX ? 16 : 32,
    HALF_SIDE = LARGEST_SMALL_PRODUCT / 2,
    PADDED_SIDE = LARGEST_SMALL_PRODUCT + 1
};

/* Of `lines` rows of A or columns of B, which are `step` apart, with zeros beyond. */
FUNCTION void load_slice(LOCAL number *slice, GLOBAL const real *start, int step, int inner_step,
                         int lines, int terms, int is_conjugate) {
    const int run = step == 1 ? LARGEST_SMALL_PRODUCT : SLICE, along = (int)MEMBER & (run - 1);
    const int across = step == 1 ? (int)MEMBER / LARGEST_SMALL_PRODUCT : (int)MEMBER / SLICE;
    UNROLLED
    for (int turn = 0; turn < SLICE * LARGEST_SMALL_PRODUCT / LARGEST_GROUP; turn++) {
        const int line = step == 1 ? along : across + turn * (LARGEST_GROUP / SLICE);
        const int l = step == 1 ? across + turn * (LARGEST_GROUP / LARGEST_SMALL_PRODUCT) : along;
        const number x =
            line < lines && l < terms ? number_at(start, line * step + l * inner_step) : make(0, 0);
        slice[l * PADDED_SIDE + line] = is_conjugate ? conjugate(x) : x;
    }
}

FUNCTION GLOBAL real *in_own_member(GLOBAL real *buffer, const kernel_view *view, int64_t further) {
    return buffer + (IS_COMPLEX ? 2 : 1) * (view->offset + GROUP * view->batch_stride + further);
}

/* Its factors are numbers, and C is not conjugated. */
KERNEL void multiply_small(KERNEL_PARAMETERS) {
    SHARED number left[SLICE * PADDED_SIDE], right[SLICE * PADDED_SIDE];
    const number alpha = make(from_bits(p.alpha.re), from_bits(p.alpha.im));
    const number beta = make(from_bits(p.beta.re), from_bits(p.beta.im));
    const int i = (int)MEMBER % HALF_SIDE, j = (int)MEMBER / HALF_SIDE;
    number sums[4];
    for (int at = 0; at < 4; at++)
        sums[at] = make(0, 0);
    for (int first = 0; first < (int)p.inner; first += SLICE) {
        LOCAL_BARRIER;
        load_slice(left, in_own_member(a, &p.a, first * p.a.col_stride), (int)p.a.row_stride,
                   (int)p.a.col_stride, (int)p.rows, (int)p.inner - first, (int)p.a.conjugate);
        load_slice(right, in_own_member(b, &p.b, first * p.b.row_stride), (int)p.b.col_stride,
                   (int)p.b.row_stride, (int)p.cols, (int)p.inner - first, (int)p.b.conjugate);
        LOCAL_BARRIER;
        UNROLLED
        for (int l = 0; l < SLICE; l++)
            for (int at = 0; at < 4; at++)
                sums[at] = plus(sums[at], times(left[l * PADDED_SIDE + i + at % 2 * HALF_SIDE],
                                                right[l * PADDED_SIDE + j + at / 2 * HALF_SIDE]));
    }
    c = in_own_member(c, &p.c, 0);
    UNROLLED
    for (int at = 0; at < 4; at++) {
        const int row = i + at % 2 * HALF_SIDE, col = j + at / 2 * HALF_SIDE;
        const int place = row * (int)p.c.row_stride + col * (int)p.c.col_stride;
        const number term = times(alpha, sums[at]);
        if (row < (int)p.rows && col < (int)p.cols)
            set_number(c, place,
                       beta.re == 0 && beta.im == 0 ? term
                                                    : plus(term, times(beta, number_at(c, place))));
    }
}
