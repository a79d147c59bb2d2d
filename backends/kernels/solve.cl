/* C = inverse(A) C by substitution. Nothing is inverted, so the residual is small however badly
 * A is conditioned. */

/* The row that is solved at a given step, and the rows whose unknowns are still open then. */
typedef struct {
    int64_t row, first_open, end_open;
} solve_step;

FUNCTION solve_step step_of(const kernel_arguments *p, int64_t turn) {
    const int is_lower = p->a.ku == 0;
    solve_step s;
    s.row = is_lower ? turn : p->rows - 1 - turn;
    s.first_open = is_lower ? s.row + 1 : s.row > p->a.ku ? s.row - p->a.ku : 0;
    s.end_open = !is_lower ? s.row : s.row + p->a.kl < p->rows ? s.row + p->a.kl + 1 : p->rows;
    return s;
}

FUNCTION void divide_row(const kernel_arguments *p, GLOBAL const real *a, GLOBAL real *c,
                         int64_t row, int64_t j) {
    if (!p->a_is_unit)
        store(c, &p->c, row, j, over(load(c, &p->c, row, j), load(a, &p->a, row, row)));
}

FUNCTION void eliminate(const kernel_arguments *p, GLOBAL const real *a, GLOBAL real *c,
                        solve_step s, int64_t j, int64_t member, int64_t members) {
    const number x = load(c, &p->c, s.row, j);
    for (int64_t i = s.first_open + member; i < s.end_open; i += members)
        store(c, &p->c, i, j, minus(load(c, &p->c, i, j), times(load(a, &p->a, i, s.row), x)));
}

/* One group shares one column of C. */
KERNEL void solve_vector(KERNEL_PARAMETERS) {
    for (int64_t turn = 0; turn < p.rows; turn++) {
        const solve_step s = step_of(&p, turn);
        if (MEMBER == 0)
            divide_row(&p, a, c, s.row, 0);
        BARRIER;
        eliminate(&p, a, c, s, 0, MEMBER, GROUP_SIZE);
        BARRIER;
    }
}

/* A thread to a column of C. */
KERNEL void solve_columns(KERNEL_PARAMETERS) {
    const share mine = share_of(&p);
    a = member_of(a, &p.a, mine);
    c = member_of(c, &p.c, mine);
    for (int64_t j = mine.col; j < p.cols; j += p.col_threads)
        for (int64_t turn = 0; turn < p.rows; turn++) {
            const solve_step s = step_of(&p, turn);
            divide_row(&p, a, c, s.row, j);
            eliminate(&p, a, c, s, j, 0, 1);
        }
}
