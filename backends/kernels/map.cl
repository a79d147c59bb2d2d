/* The operations that treat each element by itself. */

FUNCTION void rotate_pair(const kernel_arguments *p, GLOBAL real *b, GLOBAL real *c, int64_t i,
                          int64_t j, factor cosine, factor sine) {
    const number x = load(b, &p->b, i, j), y = load(c, &p->c, i, j);
    factor mirrored = sine;
    mirrored.value = conjugate(sine.value);
    store(c, &p->c, i, j, minus(scaled(cosine, y), scaled(mirrored, x)));
    store(b, &p->b, i, j, plus(scaled(cosine, x), scaled(sine, y)));
}

/* The flag, A's first element, says which entries of the 2x2 matrix are implied. */
FUNCTION void rotate_modified(const kernel_arguments *p, GLOBAL const real *a, GLOBAL real *b,
                              GLOBAL real *c, int64_t i, int64_t j) {
    const real flag = load(a, &p->a, 0, 0).re;
    if (flag == -2)
        return;
    const real h11 = flag == 0 ? 1 : load(a, &p->a, 1, 0).re;
    const real h21 = flag <= 0 ? load(a, &p->a, 2, 0).re : -1;
    const real h12 = flag <= 0 ? load(a, &p->a, 3, 0).re : 1;
    const real h22 = flag == 0 ? 1 : load(a, &p->a, 4, 0).re;
    const number x = load(b, &p->b, i, j), y = load(c, &p->c, i, j);
    store(b, &p->b, i, j, plus(times_real(h11, x), times_real(h12, y)));
    store(c, &p->c, i, j, plus(times_real(h21, x), times_real(h22, y)));
}

FUNCTION number quotient(number x, number y) {
    return y.re == 0 && y.im == 0 ? make(0, 0) : over(x, y);
}

/* The operations whose A may lie across C. */
FUNCTION void assign(const kernel_arguments *p, GLOBAL const real *a, GLOBAL real *c, int64_t i,
                     int64_t j, factor alpha, factor beta) {
    if (p->operation == OP_COPY)
        store(c, &p->c, i, j, entry(p, a, i, j));
    else if (p->operation == OP_UPDATE)
        update(p, c, i, j, is_zero(alpha) ? make(0, 0) : scaled(alpha, load(a, &p->a, i, j)), beta);
    else if (!is_zero(alpha))
        store(c, &p->c, i, j, plus(load(c, &p->c, i, j), scaled(alpha, load(a, &p->a, i, j))));
}

FUNCTION int changes_nothing(const kernel_arguments *p, factor alpha, factor beta) {
    return p->operation == OP_UPDATE && is_zero(alpha) && is_one(beta);
}

KERNEL void map_elements(KERNEL_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const share mine = share_of(&p);
    if (changes_nothing(&p, alpha, beta))
        return;
    c = member_of(c, &p.c, mine);
    FOR_EACH_ELEMENT(p, mine, i, j) {
        if (!is_stored(&p.c, i, j))
            continue;
        if (p.operation == OP_SWAP) {
            const number x = load(b, &p.b, i, j);
            store(b, &p.b, i, j, load(c, &p.c, i, j));
            store(c, &p.c, i, j, x);
        } else if (p.operation == OP_SCAL) {
            store(c, &p.c, i, j, scaled(alpha, load(c, &p.c, i, j)));
        } else if (p.operation == OP_ROT) {
            rotate_pair(&p, b, c, i, j, alpha, beta);
        } else if (p.operation == OP_ROTM) {
            rotate_modified(&p, a, b, c, i, j);
        } else if (p.operation == OP_DIVIDE) {
            store(c, &p.c, i, j, quotient(load(a, &p.a, i, j), load(b, &p.b, i, j)));
        } else if (p.operation == OP_FILL) {
            store(c, &p.c, i, j, value_of(i == j ? beta : alpha));
        } else {
            assign(&p, a, c, i, j, alpha, beta);
        }
    }
}

/* What solvers spend their time on: axpy, update and divide, on contiguous vectors that are not
 * conjugated. The loops are plain enough for a CPU's compiler to vectorize. */
KERNEL void map_run(KERNEL_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const int64_t apart = GROUPS * GROUP_SIZE, x = p.a.offset, y = p.b.offset, z = p.c.offset;
    if (p.operation == OP_DIVIDE) {
        for (int64_t i = THREAD; i < p.rows; i += apart)
            set_number(c, z + i, quotient(number_at(a, x + i), number_at(b, y + i)));
    } else if (is_zero(alpha) || is_zero(beta) || alpha.divides || beta.divides) {
        for (int64_t i = THREAD; i < p.rows && !changes_nothing(&p, alpha, beta); i += apart)
            assign(&p, a, c, i, 0, alpha, beta);
    } else {
        for (int64_t i = THREAD; i < p.rows; i += apart)
            set_number(c, z + i,
                       plus(multiplied(alpha, number_at(a, x + i)),
                            multiplied(beta, number_at(c, z + i))));
    }
}

/* For transposes: a square at a time, so that both sides use their cache lines whole. */
KERNEL void map_tiles(KERNEL_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.alpha);
    const factor beta = read_factor(beta_buffer, &p.beta);
    const int64_t down = (p.rows + TILE_SIDE - 1) / TILE_SIDE;
    const int64_t across = (p.cols + TILE_SIDE - 1) / TILE_SIDE;
    if (changes_nothing(&p, alpha, beta))
        return;
    for (int64_t tile = GROUP; tile < down * across; tile += GROUPS) {
        const int64_t top = tile % down * TILE_SIDE, left = tile / down * TILE_SIDE;
        for (int64_t at = MEMBER; at < (int64_t)TILE_SIDE * TILE_SIDE; at += GROUP_SIZE) {
            const int64_t i = top + at % TILE_SIDE, j = left + at / TILE_SIDE;
            if (i < p.rows && j < p.cols && is_stored(&p.c, i, j))
                assign(&p, a, c, i, j, alpha, beta);
        }
    }
}
