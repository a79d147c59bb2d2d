/* C = alpha A B + beta C, with B and C dense. A's entries and row ends, in their order, are cut
 * into `width` equal pieces, so the work is even however the rows' lengths vary. w0 has the row in
 * which each piece starts. If `step` is set, w2 has each entry's place among the values. */

enum { LANES = 16, ENTRIES_IN_FLIGHT = 4 };

KERNEL void plan_product(SPARSE_PARAMETERS) {
    const csr a = MATRIX(a);
    FOR_EACH_ITEM(piece, p.items) {
        w0[piece] = last_row_within(&a, piece * PIECE_LENGTH, 1);
    }
}

FUNCTION number term_at(const sparse_arguments *p, const csr *a, GLOBAL const int64_t *origins,
                        GLOBAL const real *b, int64_t entry, int64_t j) {
    return times(value_at(a, p->step ? origins[entry] : entry, p->conjugates),
                 dense_at(b, &p->dense.b, column_of(a, entry), j));
}

typedef struct {
    int64_t first_row, first_entry;
    int rows, entries; /* the last row ends in a later piece */
} piece_shape;

FUNCTION piece_shape shape_of(const csr *a, GLOBAL const int64_t *plan, int64_t piece) {
    const int64_t start = piece * PIECE_LENGTH;
    piece_shape shape;
    shape.first_row = plan[piece];
    shape.first_entry = start - shape.first_row;
    shape.rows = (int)(plan[piece + 1] - shape.first_row) + 1;
    shape.entries = (int)smaller(PIECE_LENGTH, a->is.rows + a->is.entries - start) + 1 - shape.rows;
    return shape;
}

/* Of every `lanes`th term of one of the piece's rows. */
FUNCTION number sum_terms(const csr *a, piece_shape shape, LOCAL const number *terms, int row,
                          int lane, int lanes) {
    const int64_t i = shape.first_row + row;
    const int start = row == 0 ? 0 : (int)(row_start(a, i) - shape.first_entry);
    const int end =
        row == shape.rows - 1 ? shape.entries : (int)(row_start(a, i + 1) - shape.first_entry);
    number sum = make(0, 0);
    for (int at = start + lane; at < end; at += lanes)
        sum = plus(sum, terms[at]);
    return sum;
}

/* The sum of a row that is not yet finished goes to w1. */
KERNEL void multiply_pieces(SPARSE_PARAMETERS) {
    SHARED number terms[PIECE_LENGTH], lane_sums[LANES * LANES];
    const csr a = MATRIX(a);
    const factor alpha = read_factor(alpha_buffer, &p.dense.alpha);
    const factor beta = read_factor(beta_buffer, &p.dense.beta);
    const int size = (int)GROUP_SIZE;
    for (int64_t task = GROUP; task < p.width * p.dense.cols; task += GROUPS) {
        const int64_t piece = p.dense.cols == 1 ? task : task / p.dense.cols;
        const int64_t j = task - piece * p.dense.cols;
        const piece_shape shape = shape_of(&a, w0, piece);
        const int has_long_rows = shape.rows <= LANES;
        for (int first = (int)MEMBER; first < shape.entries; first += ENTRIES_IN_FLIGHT * size) {
            number loaded[ENTRIES_IN_FLIGHT];
            /* Repeating the last entry spares a branch between the loads. */
            for (int k = 0; k < ENTRIES_IN_FLIGHT; k++)
                loaded[k] =
                    term_at(&p, &a, w2, b_values,
                            shape.first_entry + smaller(first + k * size, shape.entries - 1), j);
            for (int k = 0; k < ENTRIES_IN_FLIGHT; k++)
                if (first + k * size < shape.entries)
                    terms[first + k * size] = loaded[k];
        }
        LOCAL_BARRIER;
        for (int at = (int)MEMBER; has_long_rows && at < shape.rows * LANES; at += size)
            lane_sums[at] = sum_terms(&a, shape, terms, at / LANES, at % LANES, LANES);
        LOCAL_BARRIER;
        for (int row = (int)MEMBER; row < shape.rows; row += size) {
            number sum = has_long_rows ? make(0, 0) : sum_terms(&a, shape, terms, row, 0, 1);
            for (int lane = 0; has_long_rows && lane < LANES; lane++)
                sum = plus(sum, lane_sums[row * LANES + lane]);
            if (row == shape.rows - 1)
                set_number((GLOBAL real *)w1, task, sum);
            else
                finish_sum(&p.dense, c_values, shape.first_row + row, j, sum, alpha, beta);
        }
        LOCAL_BARRIER;
    }
}

/* A very long row has thousands of them, so several are loaded at once. */
FUNCTION number sum_apart(GLOBAL const real *numbers, int64_t first, int64_t count, int64_t step) {
    number sum = make(0, 0);
    int64_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        number loaded[LANES];
        for (int k = 0; k < LANES; k++)
            loaded[k] = number_at(numbers, first + (at + k) * step);
        for (int k = 0; k < LANES; k++)
            sum = plus(sum, loaded[k]);
    }
    for (; at < count; at++)
        sum = plus(sum, number_at(numbers, first + at * step));
    return sum;
}

/* The first of the pieces that end within a row adds all their sums to it. */
KERNEL void add_carries(SPARSE_PARAMETERS) {
    const factor alpha = read_factor(alpha_buffer, &p.dense.alpha);
    FOR_EACH_ITEM(task, p.items) {
        const int64_t first = task / p.dense.cols, j = task % p.dense.cols, row = w0[first + 1];
        if (is_zero(alpha) || row == p.a.rows || (first > 0 && w0[first] == row))
            continue;
        const int is_alone = first + 1 == p.width || w0[first + 2] != row;
        const int64_t end =
            is_alone ? first + 1 : first_reaching(w0, first + 2, p.width + 1, row + 1) - 1;
        const number sum = sum_apart((GLOBAL real *)w1, task, end - first, p.dense.cols);
        if (sum.re != 0 || sum.im != 0)
            store(c_values, &p.dense.c, row, j,
                  plus(load(c_values, &p.dense.c, row, j), scaled(alpha, sum)));
    }
}
