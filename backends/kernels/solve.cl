/* C = inverse(A) C by substitution. No block is inverted, so the residual is small however badly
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

/* For a small, dense triangle, and a group of LARGEST_GROUP. A thread keeps one row of a few
 * columns in registers. Each step, the row that is finished is shared with those still open. */
enum { ENTRIES_AT_ONCE = 8, SLICES = LARGEST_GROUP / LARGEST_SOLVED_BLOCK };

FUNCTION void finish_row(number *x, LOCAL number *solved, number pivot, number inverse,
                         int64_t is_unit, int may_multiply) {
    if (!may_multiply)
        for (int at = 0; at < SOLVED_AT_ONCE; at++)
            x[at] = over(x[at], pivot);
    else if (!is_unit)
        for (int at = 0; at < SOLVED_AT_ONCE; at++)
            x[at] = times(inverse, x[at]);
    for (int at = 0; at < SOLVED_AT_ONCE; at++)
        solved[at] = x[at];
}

KERNEL void solve_block(KERNEL_PARAMETERS) {
    SHARED number solved[2][SLICES][SOLVED_AT_ONCE];
    const int order = (int)p.rows, is_lower = p.a.ku == 0;
    const int my_turn = (int)MEMBER % LARGEST_SOLVED_BLOCK,
              slice = (int)MEMBER / LARGEST_SOLVED_BLOCK;
    const int has_row = my_turn < order, row = is_lower ? my_turn : order - 1 - my_turn;
    const int64_t first = ((int64_t)GROUP * SLICES + slice) * SOLVED_AT_ONCE;
    const number pivot = has_row && !p.a_is_unit ? load(a, &p.a, row, row) : make(1, 0);
    const number inverse = over(make(1, 0), pivot);
    /* Multiplying is much quicker, but a reciprocal may overflow or lose digits. */
    const real size = absolute(pivot.re) + absolute(pivot.im);
    const int may_multiply = size > 0x1p-100f && size < 0x1p100f;
    number x[SOLVED_AT_ONCE];
    for (int at = 0; at < SOLVED_AT_ONCE; at++)
        x[at] = has_row && first + at < p.cols ? load(c, &p.c, row, first + at) : make(0, 0);
    /* Any stored entry stands in for those that a thread does not need, so no load waits on a
     * branch. */
    const int last = has_row ? my_turn : 0;
    const int64_t step = is_lower ? p.a.col_stride : -p.a.col_stride;
    const int64_t line = index_of(&p.a,
                                  has_row    ? row
                                  : is_lower ? 0
                                             : order - 1,
                                  is_lower ? 0 : order - 1);
    number entries[ENTRIES_AT_ONCE], coming[ENTRIES_AT_ONCE];
    for (int k = 0; k < ENTRIES_AT_ONCE; k++)
        coming[k] = number_at(a, line + (k < last ? k : last) * step);
    for (int start = 0; start < order; start += ENTRIES_AT_ONCE) {
        for (int k = 0; k < ENTRIES_AT_ONCE; k++) {
            const int next = start + ENTRIES_AT_ONCE + k;
            entries[k] = p.a.conjugate ? conjugate(coming[k]) : coming[k];
            coming[k] = number_at(a, line + (next < last ? next : last) * step);
        }
        UNROLLED
        for (int k = 0; k < ENTRIES_AT_ONCE; k++) {
            if (my_turn == start + k)
                finish_row(x, solved[k % 2][slice], pivot, inverse, p.a_is_unit, may_multiply);
            LOCAL_BARRIER;
            if (my_turn > start + k)
                for (int at = 0; at < SOLVED_AT_ONCE; at++)
                    x[at] = minus(x[at], times(entries[k], solved[k % 2][slice][at]));
        }
    }
    for (int at = 0; at < SOLVED_AT_ONCE; at++)
        if (has_row && first + at < p.cols)
            store(c, &p.c, row, first + at, x[at]);
}
