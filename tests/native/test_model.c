/* Random views, calls, host reads and writes and moves between devices, against a plain model.
 * The numbers are small Gaussian integers, so every result is exact. */
#include "suite/problem.h"
#include "support.h"

#include <complex.h>
#include <stdlib.h>

enum { SIDE = 12, PADDED = 14, STORES = 3, LARGEST = 5, CONTEXTS = 4, SEEDS = 12, STEPS = 400 };

typedef double complex number;

/* A view, and in the model the address of each of its elements. */
typedef struct {
    bmx_mat mat;
    number *at[SIDE][SIDE];
    bool is_conjugate;
} view;

static number models[STORES][SIDE][SIDE], arrays[STORES][SIDE * PADDED];
static bmx_mat wholes[STORES];
static bmx_ctx *contexts[CONTEXTS];
static uint64_t state_of_random;

static int below(int64_t limit) {
    return (int)(next_random(&state_of_random) % (uint64_t)limit);
}

static number get(const view *v, int64_t i, int64_t j) {
    return v->is_conjugate ? conj(*v->at[i][j]) : *v->at[i][j];
}

static void set(const view *v, int64_t i, int64_t j, number value) {
    *v->at[i][j] = v->is_conjugate ? conj(value) : value;
}

static int draw_step(int length) {
    return (2 * length - 1 <= SIDE && below(3) == 0 ? 2 : 1) * (below(4) ? 1 : -1);
}

static view draw_view(int rows, int cols) {
    const int store = below(STORES), is_flipped = below(2);
    const int row_step = draw_step(rows), col_step = draw_step(cols);
    const int height = (rows - 1) * abs(row_step) + 1, width = (cols - 1) * abs(col_step) + 1;
    const int row = below(SIDE - height + 1), col = below(SIDE - width + 1);
    const bool is_diagonal = cols == 1 && below(4) == 0 && col + height <= SIDE;
    view v = {.mat = is_flipped ? bmx_t(wholes[store]) : wholes[store],
              .is_conjugate = below(3) == 0};
    v.mat = is_diagonal ? bmx_diagonal(bmx_block(v.mat, row, col, height, height), 0)
                        : bmx_block(v.mat, row, col, height, width);
    v.mat = bmx_every(v.is_conjugate ? bmx_conj(v.mat) : v.mat, row_step, col_step);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
            const int down = (row_step < 0 ? height - 1 : 0) + i * row_step;
            const int across = is_diagonal ? down : (col_step < 0 ? width - 1 : 0) + j * col_step;
            v.at[i][j] = is_flipped ? &models[store][col + across][row + down]
                                    : &models[store][row + down][col + across];
        }
    return v;
}

/* Which elements of a square view a call uses. */
typedef enum { ALL, UPPER, LOWER, ABOVE, BELOW } part;

static bool is_in(part which, int64_t i, int64_t j) {
    const bool holds[] = {true, i <= j, i >= j, (i < j), (i > j)};
    return holds[which];
}

static bool overlap(const view *a, part of_a, const view *b, part of_b) {
    for (int64_t p = 0; p < a->mat.rows * a->mat.cols; p++)
        for (int64_t q = 0; q < b->mat.rows * b->mat.cols; q++) {
            const int64_t i = p % a->mat.rows, j = p / a->mat.rows, k = q % b->mat.rows,
                          l = q / b->mat.rows;
            if (is_in(of_a, i, j) && is_in(of_b, k, l) && a->at[i][j] == b->at[k][l])
                return true;
        }
    return false;
}

/* Whether the model should follow: the call is refused exactly when its output overlaps. */
static bool was_accepted(bmx_status status, bool overlaps) {
    if (overlaps)
        assert_refused(status, BMX_ERR_ARGUMENT, "overlaps");
    else
        assert_ok(status);
    return !overlaps;
}

static number draw_number(void) {
    const int re = below(5) - 2;
    return (double)re + (double)(below(5) - 2) * I;
}

static void write_view(const view *v) {
    number values[SIDE * SIDE];
    void *lent = NULL;
    if (below(2))
        assert_ok(bmx_host(v->mat, BMX_WRITE, &lent));
    for (int64_t i = 0; i < v->mat.rows; i++)
        for (int64_t j = 0; j < v->mat.cols; j++) {
            set(v, i, j, values[i * SIDE + j] = draw_number());
            if (lent)
                ((number *)lent)[i * v->mat.row_stride + j * v->mat.col_stride] = *v->at[i][j];
        }
    if (!lent)
        assert_ok(bmx_write(v->mat, BMX_ROW_MAJOR, values, SIDE));
}

static void check_view(const view *v) {
    number values[SIDE * SIDE];
    void *lent = NULL;
    assert_ok(below(2) ? bmx_host(v->mat, BMX_READ, &lent)
                       : bmx_read(v->mat, BMX_COL_MAJOR, values, SIDE));
    for (int64_t i = 0; i < v->mat.rows; i++)
        for (int64_t j = 0; j < v->mat.cols; j++)
            assert_true(lent ? ((number *)lent)[i * v->mat.row_stride + j * v->mat.col_stride] ==
                                   *v->at[i][j]
                             : values[i + j * SIDE] == get(v, i, j));
}

/* Numbers that have grown are drawn again, so that they stay exact. */
static void finish_with(const view *output) {
    bool has_grown = false;
    for (int64_t at = 0; at < output->mat.rows * output->mat.cols; at++)
        has_grown |= cabs(get(output, at % output->mat.rows, at / output->mat.rows)) > 300;
    if (has_grown || below(4) == 0)
        check_view(output);
    if (has_grown)
        write_view(output);
}

/* A number, or an element of any Mat, the output's too. */
static bmx_scalar draw_scalar(number *value) {
    const view cell = draw_view(1, 1);
    *value = below(2) ? draw_number() : get(&cell, 0, 0);
    return *value == get(&cell, 0, 0) ? bmx_at(cell.mat)
                                      : bmx_complex(creal(*value), cimag(*value));
}

static void try_level1(bmx_ctx *on, int m, int n) {
    const view x = draw_view(m, n), y = draw_view(m, n);
    const int kind = below(3);
    number alpha;
    const bmx_scalar scalar = draw_scalar(&alpha);
    bool is_same = true;
    for (int at = 0; at < m * n; at++)
        is_same &= x.at[at % m][at / m] == y.at[at % m][at / m];
    if (is_same || !was_accepted(kind == 0   ? bmx_axpy(on, scalar, x.mat, y.mat)
                                 : kind == 1 ? bmx_copy(on, x.mat, y.mat)
                                             : bmx_swap(on, x.mat, y.mat),
                                 overlap(&x, ALL, &y, ALL)))
        return;
    for (int at = 0; at < m * n; at++) {
        const number from = get(&x, at % m, at / m), to = get(&y, at % m, at / m);
        set(&y, at % m, at / m, kind == 0 ? alpha * from + to : from);
        set(&x, at % m, at / m, kind == 2 ? to : from);
    }
    finish_with(&y);
}

static void try_dot(bmx_ctx *on, int m, int n) {
    const view x = draw_view(m, n), y = draw_view(m, n), result = draw_view(1, 1);
    number sum = 0;
    if (!was_accepted(bmx_dot(on, x.mat, y.mat, result.mat),
                      overlap(&x, ALL, &result, ALL) || overlap(&y, ALL, &result, ALL)))
        return;
    for (int at = 0; at < m * n; at++)
        sum += get(&x, at % m, at / m) * get(&y, at % m, at / m);
    set(&result, 0, 0, sum);
    finish_with(&result);
}

static number hermitian_at(const view *a, part stored, int i, int j) {
    if (stored == ALL)
        return get(a, i, j);
    return i == j ? creal(get(a, i, i)) : is_in(stored, i, j) ? get(a, i, j) : conj(get(a, j, i));
}

static void try_product(bmx_ctx *on, int m, int n, int k) {
    const part stored = (part)below(3);
    k = stored == ALL ? k : m;
    const view a = draw_view(m, k), b = draw_view(k, n), c = draw_view(m, n);
    const bmx_mat left =
        stored == ALL ? a.mat : bmx_hermitian(a.mat, stored == UPPER ? BMX_UPPER : BMX_LOWER);
    number alpha, beta;
    const bmx_scalar first = draw_scalar(&alpha), second = draw_scalar(&beta);
    const bmx_status status =
        n == 1     ? bmx_gemv(on, first, left, b.mat, second, c.mat)
        : below(2) ? bmx_gemm(on, first, left, b.mat, second, c.mat)
                   : bmx_gemm(on, first, bmx_t(b.mat), bmx_t(left), second, bmx_t(c.mat));
    if (!was_accepted(status, overlap(&a, stored, &c, ALL) || overlap(&b, ALL, &c, ALL)))
        return;
    for (int at = 0; at < m * n; at++) {
        number sum = 0;
        for (int l = 0; l < k; l++)
            sum += hermitian_at(&a, stored, at % m, l) * get(&b, l, at / m);
        set(&c, at % m, at / m, alpha * sum + beta * get(&c, at % m, at / m));
    }
    finish_with(&c);
}

static void try_rank_2k(bmx_ctx *on, int n, int k) {
    const view a = draw_view(n, k), b = draw_view(n, k), c = draw_view(n, n);
    const part stored = below(2) ? UPPER : LOWER;
    const bmx_mat output = bmx_symmetric(c.mat, stored == UPPER ? BMX_UPPER : BMX_LOWER);
    number alpha;
    const bmx_scalar scalar = draw_scalar(&alpha);
    if (!was_accepted(k == 1 ? bmx_syr2(on, scalar, a.mat, b.mat, output)
                             : bmx_syr2k(on, scalar, a.mat, b.mat, bmx_real(1), output),
                      overlap(&a, ALL, &c, stored) || overlap(&b, ALL, &c, stored)))
        return;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int l = 0; l < k && is_in(stored, i, j); l++)
                set(&c, i, j,
                    get(&c, i, j) +
                        alpha * (get(&a, i, l) * get(&b, j, l) + get(&b, i, l) * get(&a, j, l)));
    finish_with(&c);
}

/* A unit triangle, so that a solve is exact too. It is undone at once, as its numbers grow fast. */
static void try_triangle(bmx_ctx *on, int m, int n) {
    const view a = draw_view(m, m), b = draw_view(m, n);
    const part stored = below(2) ? ABOVE : BELOW;
    const bmx_mat triangle =
        bmx_triangular(a.mat, stored == ABOVE ? BMX_UPPER : BMX_LOWER, BMX_UNIT);
    number product[SIDE][SIDE];
    if (!was_accepted(n == 1 ? bmx_trmv(on, triangle, b.mat)
                             : bmx_trmm(on, BMX_LEFT, bmx_real(1), triangle, b.mat),
                      overlap(&a, stored, &b, ALL)))
        return;
    assert_ok(bmx_read(b.mat, BMX_ROW_MAJOR, product, SIDE));
    for (int at = 0; at < m * n; at++) {
        number sum = get(&b, at % m, at / m);
        for (int l = 0; l < m; l++)
            sum += is_in(stored, at % m, l) ? get(&a, at % m, l) * get(&b, l, at / m) : 0;
        assert_true(product[at % m][at / m] == sum);
    }
    assert_ok(n == 1 ? bmx_trsv(on, triangle, b.mat)
                     : bmx_trsm(on, BMX_RIGHT, bmx_real(1), bmx_t(triangle), bmx_t(b.mat)));
    check_view(&b);
}

static void take_step(void) {
    bmx_ctx *on = contexts[below(CONTEXTS)];
    const int m = 1 + below(LARGEST), n = 1 + below(LARGEST), k = 1 + below(LARGEST),
              kind = below(9);
    const view some = below(4) ? draw_view(m, n) : draw_view(SIDE, SIDE);
    if (kind <= 1)
        (kind ? check_view : write_view)(&some);
    else if (kind <= 3)
        try_level1(on, some.mat.rows == SIDE ? SIDE : m, some.mat.rows == SIDE ? SIDE : n);
    else if (kind == 4)
        try_dot(on, m, n);
    else if (kind <= 6)
        try_product(on, m, n, k);
    else if (kind == 7)
        try_rank_2k(on, n, k);
    else
        try_triangle(on, (int)min(m, 3), n);
}

static void run_sequence(void) {
    memset(models, 0, sizeof models);
    for (int at = 0; at < SIDE * PADDED; at++)
        arrays[0][at] = arrays[1][at] = at % PADDED < SIDE ? 0 : 99;
    assert_ok(bmx_wrap(BMX_CF64, BMX_ROW_MAJOR, SIDE, SIDE, arrays[0], PADDED, &wholes[0]));
    assert_ok(bmx_wrap(BMX_CF64, BMX_COL_MAJOR, SIDE, SIDE, arrays[1], PADDED, &wholes[1]));
    assert_ok(bmx_new(BMX_CF64, BMX_COL_MAJOR, SIDE, SIDE, &wholes[2]));
    for (int step = 0; step < STEPS; step++)
        take_step();
    for (int store = 0; store < STORES; store++)
        assert_ok(bmx_free(wholes[store]));
    for (int run = 0; run < SIDE; run++)
        for (int at = 0; at < PADDED; at++) {
            assert_true(arrays[0][run * PADDED + at] == (at < SIDE ? models[0][run][at] : 99));
            assert_true(arrays[1][run * PADDED + at] == (at < SIDE ? models[1][at][run] : 99));
        }
}

TEST(random_sequences_match_the_model) {
    /* Two queues of the backend under test, the host, and another device. */
    const char *const backends[CONTEXTS] = {NULL, NULL, "cpu", "faulty:1"};
    for (int at = 0; at < CONTEXTS; at++)
        assert_ok(bmx_open(backends[at], &contexts[at]));
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        print_message("# seed %d\n", (int)seed);
        state_of_random = seed;
        run_sequence();
    }
    for (int at = 0; at < CONTEXTS; at++)
        assert_ok(bmx_close(contexts[at]));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_sequences_match_the_model)};
    return RUN_ON_BACKEND(tests);
}
