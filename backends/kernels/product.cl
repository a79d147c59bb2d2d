/* C = alpha A B + beta C for any structure and strides. */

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

/* The columns of A in which a row has terms. */
typedef struct {
    int64_t start, end;
} span;

FUNCTION span span_of(const kernel_arguments *p, int64_t i, int64_t before, int64_t after) {
    span terms;
    terms.start = i > before ? i - before : 0;
    terms.end = i + after < p->inner ? i + after + 1 : p->inner;
    return terms;
}

FUNCTION int is_mirrored(const kernel_arguments *p) {
    return p->a_structure == IS_SYMMETRIC || p->a_structure == IS_HERMITIAN;
}

FUNCTION span terms_of_row(const kernel_arguments *p, int64_t i) {
    const int64_t both = p->a.kl + p->a.ku;
    return is_mirrored(p) ? span_of(p, i, both, both) : span_of(p, i, p->a.kl, p->a.ku);
}

/* Row i of A times column j of B. */
FUNCTION number sum_terms(const kernel_arguments *p, GLOBAL const real *a, GLOBAL const real *b,
                          int64_t i, int64_t j) {
    const span terms = terms_of_row(p, i);
    number sum = make(0, 0);
    for (int64_t l = terms.start; l < terms.end; l++)
        sum = plus(sum, term_of(p, a, i, l, load(b, &p->b, l, j)));
    return sum;
}

FUNCTION void finish_product(const kernel_arguments *p, GLOBAL real *c, int64_t i, int64_t j,
                             number sum, factor alpha, factor beta) {
    const span terms = terms_of_row(p, i);
    if (terms.end > terms.start)
        finish_sum(p, c, i, j, sum, alpha, beta);
    else
        update(p, c, i, j, sum, beta);
}

/* A thread to an element of C. */
KERNEL void product(KERNEL_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const share mine = share_of(&p);
    a = member_of(a, &p.a, mine);
    b = member_of(b, &p.b, mine);
    c = member_of(c, &p.c, mine);
    FOR_EACH_ELEMENT(p, mine, i, j) {
        if (is_stored(&p.c, i, j))
            finish_product(&p, c, i, j, sum_terms(&p, a, b, i, j), alpha, beta);
    }
}

FUNCTION kernel_view transposed_view(kernel_view view) {
    kernel_view turned = view;
    turned.row_stride = view.col_stride;
    turned.col_stride = view.row_stride;
    turned.kl = view.ku;
    turned.ku = view.kl;
    turned.row_bend = view.col_bend;
    turned.col_bend = view.row_bend;
    return turned;
}

/* Along a row, TILE_SIDE columns at a time, with no multiplication. In a packed matrix the step
 * changes. */
typedef struct {
    int64_t index, step, bend;
} walk;

FUNCTION walk walk_from(const kernel_view *view, int64_t i, int64_t l) {
    walk w;
    w.index = index_of(view, i, l);
    w.step = index_of(view, i, l + TILE_SIDE) - w.index;
    w.bend = view->col_bend * TILE_SIDE * TILE_SIDE;
    return w;
}

FUNCTION number take_step(GLOBAL const real *buffer, walk *w, int is_wanted) {
    const number x = is_wanted ? number_at(buffer, w->index) : make(0, 0);
    w->index += w->step;
    w->step += w->bend;
    return x;
}

/* A thread's share of the terms that `view` stores off its diagonal, for a row of its group. */
FUNCTION void sum_share(const kernel_arguments *p, kernel_view view, GLOBAL const real *a,
                        GLOBAL const real *b, LOCAL number *sums) {
    /* Neighbouring threads read neighbouring elements. */
    const int is_by_columns = view.row_stride == 1 && !view.row_bend;
    const int line = is_by_columns ? (int)MEMBER % TILE_SIDE : (int)MEMBER / TILE_SIDE;
    const int first = is_by_columns ? (int)MEMBER / TILE_SIDE : (int)MEMBER % TILE_SIDE;
    const int64_t i = GROUP * TILE_SIDE + line;
    const span terms = span_of(p, i, view.kl, view.ku);
    const kernel_view vector = transposed_view(p->b);
    int64_t l = terms.start / TILE_SIDE * TILE_SIDE + first;
    walk in_a = walk_from(&view, i, l), in_b = walk_from(&vector, 0, l);
    number sum = make(0, 0);
    while (i < p->rows && l < terms.end) {
        number x[AT_ONCE], y[AT_ONCE];
        for (int at = 0; at < AT_ONCE; at++, l += TILE_SIDE) {
            const int is_term = l >= terms.start && l < terms.end && l != i;
            x[at] = take_step(a, &in_a, is_term);
            y[at] = take_step(b, &in_b, is_term);
        }
        for (int at = 0; at < AT_ONCE; at++)
            sum = plus(sum, times(view.conjugate ? conjugate(x[at]) : x[at],
                                  vector.conjugate ? conjugate(y[at]) : y[at]));
    }
    sums[first * TILE_SIDE + line] = sum;
}

/* For long rows and one column: a group of LARGEST_GROUP to TILE_SIDE rows, and TILE_SIDE threads
 * to each sum. A mirrored triangle runs the other way in memory, so it has a pass of its own. */
KERNEL void multiply_vector(KERNEL_PARAMETERS) {
    SHARED number sums[2 * LARGEST_GROUP];
    kernel_view mirror = transposed_view(p.a);
    mirror.conjugate = p.a.conjugate != (p.a_structure == IS_HERMITIAN);
    sum_share(&p, p.a, a, b, sums);
    if (is_mirrored(&p))
        sum_share(&p, mirror, a, b, sums + LARGEST_GROUP);
    LOCAL_BARRIER;
    const int64_t i = GROUP * TILE_SIDE + MEMBER;
    if (MEMBER >= TILE_SIDE || i >= p.rows)
        return;
    const span terms = terms_of_row(&p, i);
    number sum =
        terms.start <= i && i < terms.end ? term_of(&p, a, i, i, load(b, &p.b, i, 0)) : make(0, 0);
    for (int at = (int)MEMBER; at < (1 + is_mirrored(&p)) * LARGEST_GROUP; at += TILE_SIDE)
        sum = plus(sum, sums[at]);
    finish_product(&p, c, i, 0, sum, read_factor(alpha_buffer, &p.alpha),
                   read_factor(beta_buffer, &p.beta));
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
