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

KERNEL void product(KERNEL_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const int is_mirrored = p.a_structure == IS_SYMMETRIC || p.a_structure == IS_HERMITIAN;
    const int64_t before = is_mirrored ? p.a.kl + p.a.ku : p.a.kl;
    const int64_t after = is_mirrored ? before : p.a.ku;
    const share mine = share_of(&p);
    a = member_of(a, &p.a, mine);
    b = member_of(b, &p.b, mine);
    c = member_of(c, &p.c, mine);
    FOR_EACH_ELEMENT(p, mine, i, j) {
        if (!is_stored(&p.c, i, j))
            continue;
        number sum = make(0, 0);
        const int64_t start = i > before ? i - before : 0;
        const int64_t end = i + after < p.inner ? i + after + 1 : p.inner;
        for (int64_t l = start; l < end; l++)
            sum = plus(sum, term_of(&p, a, i, l, load(b, &p.b, l, j)));
        if (start < end)
            finish_sum(&p, c, i, j, sum, alpha, beta);
        else
            update(&p, c, i, j, sum, beta);
    }
}

/* For a batch of small, general products: a group of LARGEST_GROUP to a member, and a thread to
 * four elements of C. The factors pass through shared memory, a slice of the sum at a time. */
enum { SLICE = 16, HALF_SIDE = LARGEST_SMALL_PRODUCT / 2, PADDED_SIDE = LARGEST_SMALL_PRODUCT + 1 };

/* Of `lines` rows of A or columns of B, which are `step` apart, with zeros beyond. */
FUNCTION void load_slice(LOCAL number *slice, GLOBAL const real *buffer, int64_t start,
                         int64_t step, int64_t inner_step, int64_t lines, int64_t terms,
                         int64_t is_conjugate) {
    for (int turn = 0; turn < SLICE * LARGEST_SMALL_PRODUCT / LARGEST_GROUP; turn++) {
        const int at = (int)MEMBER + turn * LARGEST_GROUP;
        const int line = step == 1 ? at % LARGEST_SMALL_PRODUCT : at / SLICE;
        const int l = step == 1 ? at / LARGEST_SMALL_PRODUCT : at % SLICE;
        const int is_there = line < lines && l < terms;
        const number x = number_at(buffer, start + (is_there ? line * step + l * inner_step : 0));
        slice[l * PADDED_SIDE + line] = !is_there ? make(0, 0) : is_conjugate ? conjugate(x) : x;
    }
}

KERNEL void multiply_small(KERNEL_PARAMETERS) {
    SHARED number left[SLICE * PADDED_SIDE], right[SLICE * PADDED_SIDE];
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const int i = (int)MEMBER % HALF_SIDE, j = (int)MEMBER / HALF_SIDE;
    number sums[4];
    for (int at = 0; at < 4; at++)
        sums[at] = make(0, 0);
    for (int64_t first = 0; first < p.inner; first += SLICE) {
        LOCAL_BARRIER;
        load_slice(left, a, index_of(&p.a, 0, first) + GROUP * p.a.batch_stride, p.a.row_stride,
                   p.a.col_stride, p.rows, p.inner - first, p.a.conjugate);
        load_slice(right, b, index_of(&p.b, first, 0) + GROUP * p.b.batch_stride, p.b.col_stride,
                   p.b.row_stride, p.cols, p.inner - first, p.b.conjugate);
        LOCAL_BARRIER;
        UNROLLED
        for (int l = 0; l < SLICE; l++)
            for (int at = 0; at < 4; at++)
                sums[at] = plus(sums[at], times(left[l * PADDED_SIDE + i + at % 2 * HALF_SIDE],
                                                right[l * PADDED_SIDE + j + at / 2 * HALF_SIDE]));
    }
    c += (int64_t)GROUP * p.c.batch_stride * (IS_COMPLEX ? 2 : 1);
    for (int at = 0; at < 4; at++)
        if (i + at % 2 * HALF_SIDE < p.rows && j + at / 2 * HALF_SIDE < p.cols)
            finish_sum(&p, c, i + at % 2 * HALF_SIDE, j + at / 2 * HALF_SIDE, sums[at], alpha,
                       beta);
}
