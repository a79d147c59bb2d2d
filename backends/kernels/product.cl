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
