/* Householder reflectors. A group works on a column at a time. */

/* Below this, reciprocals are not safe: LAPACK's safmin. */
#if WIDE_IS_DOUBLE
#define SAFE_MINIMUM (sizeof(real) == 4 ? 0x1p-102 : 0x1p-969)
#else
#define SAFE_MINIMUM 0x1p-102f
#endif

typedef struct {
    number tau, inverse; /* of alpha - beta, once that is multiplied by `scale` */
    real beta, scale;
} reflector;

FUNCTION wide length_of(number alpha, partial squares, wide scale) {
    const wide norm = norm_of(squares, scale);
    const wide length = hypot(hypot(alpha.re * scale, alpha.im * scale), norm);
    /* hypot lets an Inf hide a NaN. */
    return norm != norm ? norm : length;
}

FUNCTION reflector reflector_of(number alpha, partial squares) {
    const wide rough = length_of(alpha, squares, 1);
    /* Scaling down too keeps alpha - beta finite wherever beta is. */
    const wide scale = rough < SAFE_MINIMUM       ? 1 / SAFE_MINIMUM
                       : rough > 1 / SAFE_MINIMUM ? 0.0625f
                                                  : 1;
    const wide re = alpha.re * scale, im = alpha.im * scale;
    const wide beta = -copysign(scale == 1 ? rough : length_of(alpha, squares, scale), re);
    reflector h;
    h.tau = make((real)((beta - re) / beta), (real)(-im / beta));
    h.inverse = over(make(1, 0), make((real)(re - beta), (real)im));
    h.beta = (real)(beta / scale);
    h.scale = (real)scale;
    return h;
}

/* A holds the columns x, of `inner` elements; B the alphas; C the taus. */
KERNEL void make_reflectors(KERNEL_PARAMETERS) {
    SHARED partial sums[LARGEST_GROUP];
    for (int64_t j = GROUP; j < p.cols; j += GROUPS) {
        const number alpha = load(b, &p.b, 0, j);
        partial squares = empty_sum(OP_NRM2);
        const int64_t x = index_of(&p.a, 0, j), step = p.a.row_stride;
        for (int64_t i = MEMBER; i < p.inner; i += GROUP_SIZE)
            add_element(OP_NRM2, &squares, number_at(a, x + i * step), alpha, i);
        squares = group_total(OP_NRM2, sums, squares);
        const int is_identity = norm_of(squares, 1) == 0 && alpha.im == 0;
        const reflector h = reflector_of(alpha, squares);
        const number by = p.a.conjugate ? conjugate(h.inverse) : h.inverse;
        for (int64_t i = MEMBER; !is_identity && i < p.inner; i += GROUP_SIZE)
            set_number(a, x + i * step, times(by, times_real(h.scale, number_at(a, x + i * step))));
        if (MEMBER == 0)
            store(c, &p.c, 0, j, is_identity ? make(0, 0) : h.tau);
        if (MEMBER == 0 && !is_identity)
            store(b, &p.b, 0, j, make(h.beta, 0));
    }
}

FUNCTION number reflector_entry(const kernel_arguments *p, GLOBAL const real *a, int64_t i) {
    return i == 0 ? make(1, 0) : load(a, &p->a, i - 1, 0);
}

KERNEL void reflect_columns(KERNEL_PARAMETERS) {
    SHARED partial sums[LARGEST_GROUP];
    const factor tau = read_factor(alpha_buffer, &p.alpha);
    for (int64_t j = GROUP; j < p.cols; j += GROUPS) {
        partial sum = empty_sum(OP_DOT);
        for (int64_t i = MEMBER; i < p.rows; i += GROUP_SIZE)
            add_element(OP_DOT, &sum, conjugate(reflector_entry(&p, a, i)), load(c, &p.c, i, j), i);
        sum = group_total(OP_DOT, sums, sum);
        const number step = scaled(tau, make((real)sum.first, (real)sum.second));
        for (int64_t i = MEMBER; !is_zero(tau) && i < p.rows; i += GROUP_SIZE)
            store(c, &p.c, i, j,
                  minus(load(c, &p.c, i, j), times(reflector_entry(&p, a, i), step)));
    }
}
