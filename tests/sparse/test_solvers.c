#include "base/numbers.h"
#include "support.h"

#include <complex.h>
#include <float.h>

enum { N = 200 };

typedef bmx_status (*solver)(bmx_ctx *, bmx_operator, bmx_mat, bmx_mat, const bmx_solver_options *,
                             bmx_solver_result *);
static const solver solvers[] = {bmx_cg, bmx_bicgstab};

static double complex full[N][N], right[N];
static bmx_solver_result result;

typedef struct {
    bmx_mat dense, b, x;
    bmx_csr *csr;
} system_of;

static bmx_mat converted(void *data, int64_t cols, bmx_type type) {
    double *parts = data, real_parts[N * N];
    bmx_mat given, mat;
    for (int64_t at = 0; at < N * cols; at++)
        real_parts[at] = parts[2 * at];
    assert_ok(bmx_wrap(is_complex(type) ? BMX_CF64 : BMX_F64, BMX_ROW_MAJOR, N, cols,
                       is_complex(type) ? data : real_parts, cols, &given));
    assert_ok(bmx_new(type, BMX_COL_MAJOR, N, cols, &mat));
    assert_ok(bmx_convert(ctx, given, mat) | bmx_free(given));
    return mat;
}

/* Tridiagonal, with a diagonal that varies a hundredfold. It is Hermitian unless `skew` is set. */
static void fill_system(bmx_type type, double skew) {
    memset(full, 0, sizeof full);
    for (int i = 0; i < N; i++) {
        full[i][i] = i % 50 == 7 ? 256 : 2.5;
        right[i] = number_at(i, 0, 0) + (is_complex(type) ? I : 0);
        if (i > 0) {
            full[i][i - 1] = -1 + (is_complex(type) ? 0.5 * I : 0);
            full[i - 1][i] = conj(full[i][i - 1]) + skew;
        }
    }
}

static system_of upload(bmx_type type) {
    system_of s = {converted(full, N, type), converted(right, 1, type), converted(right, 1, type),
                   NULL};
    assert_ok(bmx_csr_from_dense(ctx, s.dense, BMX_I32, 0, &s.csr));
    return s;
}

static void discard(system_of s) {
    assert_ok(bmx_csr_free(s.csr) | bmx_free(s.dense) | bmx_free(s.b) | bmx_free(s.x));
}

/* Relative to b, by plain loops. */
static double residual_of(bmx_mat x) {
    double complex found[N];
    long double squares = 0, sizes = 0;
    bmx_mat wide;
    assert_ok(bmx_wrap(BMX_CF64, BMX_COL_MAJOR, N, 1, found, N, &wide));
    assert_ok(bmx_convert(ctx, x, wide) | bmx_free(wide));
    for (int i = 0; i < N; i++) {
        double complex rest = right[i];
        for (int j = 0; j < N; j++)
            rest -= full[i][j] * found[j];
        squares += powl(cabs(rest), 2);
        sizes += powl(cabs(right[i]), 2);
    }
    return (double)sqrtl(squares / sizes);
}

static bmx_status multiply(bmx_ctx *on, bmx_mat x, bmx_mat y, void *data) {
    return bmx_gemv(on, bmx_real(1), *(bmx_mat *)data, x, bmx_real(0), y);
}

static bmx_status divide(bmx_ctx *on, bmx_mat x, bmx_mat y, void *data) {
    return bmx_divide_or_zero(on, x, bmx_diagonal(*(bmx_mat *)data, 0), y);
}

TEST(every_type_operator_and_preconditioner_converges) {
    for (int round = 0; round < 8; round++) {
        const bmx_type type = BMX_F32 + round / 2;
        int64_t iterations[3];
        fill_system(type, round % 2 * 0.25);
        system_of s = upload(type);
        const bmx_operator operators[] = {bmx_dense_operator(s.dense), bmx_csr_operator(s.csr),
                                          bmx_own_operator(multiply, &s.dense)};
        for (int at = 0; at < 3; at++) {
            bmx_solver_options options = bmx_solver_defaults();
            options.relative_tolerance = is_double(type) ? 1e-12 : 1e-4;
            options.preconditioner = at;
            options.precondition = divide;
            options.precondition_data = &s.dense;
            assert_ok(solvers[round % 2](ctx, operators[at], s.b, s.x, &options, &result));
            assert_int_equal(result.outcome, BMX_SOLVE_CONVERGED);
            assert_true(result.residual <= options.relative_tolerance * result.b_norm);
            assert_near(residual_of(s.x), result.residual / result.b_norm, 0.05);
            iterations[at] = result.iterations;
        }
        assert_true(iterations[1] < iterations[0] && iterations[2] < iterations[0]);
        discard(s);
    }
}

static int stop_at_three(int64_t iteration, double residual, void *data) {
    ((double *)data)[iteration] = residual;
    return iteration == 3;
}

TEST(the_controls_are_obeyed) {
    fill_system(BMX_F64, 0);
    for (int which = 0; which < 2; which++) {
        const system_of s = upload(BMX_F64);
        const bmx_operator a = bmx_csr_operator(s.csr);
        bmx_solver_options options = bmx_solver_defaults();
        double seen[4];
        options.max_iterations = 3;
        assert_ok(solvers[which](ctx, a, s.b, s.x, &options, &result));
        assert_true(result.outcome == BMX_SOLVE_OUT_OF_ITERATIONS && result.iterations == 3);
        options = bmx_solver_defaults();
        options.callback = stop_at_three;
        options.callback_data = seen;
        assert_ok(solvers[which](ctx, a, s.b, s.x, &options, &result));
        assert_true(result.outcome == BMX_SOLVE_STOPPED && result.iterations == 3 &&
                    seen[0] == result.b_norm);
        assert_near(seen[3], residual_of(s.x) * result.b_norm, 1e-10);
        options.has_guess = true;
        options.absolute_tolerance = 1.001 * seen[3];
        assert_ok(solvers[which](ctx, a, s.b, s.x, &options, &result));
        assert_true(result.outcome == BMX_SOLVE_CONVERGED && result.iterations == 0);
        assert_ok(bmx_fill(ctx, bmx_real(0), s.b));
        assert_ok(solvers[which](ctx, a, s.b, s.x, &options, &result));
        assert_true(result.outcome == BMX_SOLVE_CONVERGED && result.residual == 0 &&
                    element(s.x, 1, 0) == 0);
        discard(s);
    }
}

/* One step leaves the residual (0, -second). The square of the last is 0 in single precision. */
TEST(plain_cg_reports_a_residual_whose_square_vanishes) {
    const double seconds[] = {0x1p-20, 0x1p-90};
    for (int at = 0; at < COUNT_OF(seconds); at++) {
        memset(full, 0, sizeof full);
        for (int i = 0; i < N; i++) {
            full[i][i] = i + 1;
            right[i] = i == 0 ? 1 : i == 1 ? seconds[at] : 0;
        }
        const system_of s = upload(BMX_F32);
        double seen[4];
        const bmx_solver_options options = {.max_iterations = 1,
                                            .preconditioner = BMX_PRECONDITION_NONE,
                                            .callback = stop_at_three,
                                            .callback_data = seen};
        assert_ok(bmx_cg(ctx, bmx_csr_operator(s.csr), s.b, s.x, &options, &result));
        assert_near(seen[1] / seconds[at], 1, 1e-6);
        discard(s);
    }
}

/* The method's own residual goes on falling, far below what single precision can reach. */
TEST(only_the_true_residual_says_converged) {
    fill_system(BMX_F32, 0);
    const system_of s = upload(BMX_F32);
    bmx_solver_options options = bmx_solver_defaults();
    options.relative_tolerance = 1e-12;
    options.max_iterations = 120;
    for (int which = 0; which < 2; which++) {
        assert_ok(solvers[which](ctx, bmx_csr_operator(s.csr), s.b, s.x, &options, &result));
        assert_int_equal(result.outcome, BMX_SOLVE_OUT_OF_ITERATIONS);
        assert_true(result.residual > 1e-9 * result.b_norm && residual_of(s.x) < 1e-6);
    }
    discard(s);
}

/* The inner products sink through the subnormal numbers, and soon where A is huge. */
TEST(iterating_too_long_spoils_no_solution) {
    bmx_solver_options options = bmx_solver_defaults();
    options.relative_tolerance = 0;
    options.max_iterations = 400;
    for (int round = 0; round < 12; round++) {
        fill_system(BMX_F32, 0);
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                full[i][j] *= 0x1p100 * (1 + round * 0.07);
        const system_of s = upload(BMX_F32);
        assert_ok(bmx_cg(ctx, bmx_csr_operator(s.csr), s.b, s.x, &options, &result));
        assert_int_equal(result.outcome, BMX_SOLVE_OUT_OF_ITERATIONS);
        assert_true(residual_of(s.x) < 2 * FLT_EPSILON);
        discard(s);
    }
}

TEST(b_may_be_huge_or_tiny_or_x_itself) {
    for (int round = 0; round < 4; round++) {
        fill_system(BMX_F64, 0);
        for (int i = 0; i < N; i++)
            right[i] *= round / 2 ? 1e290 : 1e-290;
        const system_of s = upload(BMX_F64);
        const int64_t downloaded = bmx_count(BMX_BYTES_DOWNLOADED);
        assert_ok(solvers[round % 2](ctx, bmx_csr_operator(s.csr), s.b, s.b, NULL, &result));
        assert_in_range(bmx_count(BMX_BYTES_DOWNLOADED) - downloaded, 0,
                        64 * (result.iterations + 1));
        assert_int_equal(result.outcome, BMX_SOLVE_CONVERGED);
        assert_true(residual_of(s.b) <= 1e-6);
        discard(s);
    }
}

static bmx_status unchanged(bmx_ctx *on, bmx_mat x, bmx_mat y, void *data) {
    (void)data;
    return bmx_copy(on, x, y);
}

static int64_t iterations_at_scale(solver solve, bmx_type type, bmx_preconditioner kind,
                                   double scale) {
    bmx_solver_options options = bmx_solver_defaults();
    options.relative_tolerance = is_double(type) ? 1e-12 : 1e-4;
    options.preconditioner = kind;
    options.precondition = unchanged;
    fill_system(type, 0);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            full[i][j] *= scale;
    const system_of s = upload(type);
    const int64_t waits = bmx_count(BMX_WAITS);
    assert_ok(solve(ctx, bmx_csr_operator(s.csr), s.b, s.x, &options, &result));
    assert_in_range(bmx_count(BMX_WAITS) - waits, 0, result.iterations + 6);
    assert_int_equal(result.outcome, BMX_SOLVE_CONVERGED);
    assert_true(residual_of(s.x) <= 1.05 * options.relative_tolerance);
    discard(s);
    return result.iterations;
}

/* Powers of 2 near 10^170 and 10^30 change no rounding, so they may not change the count. */
TEST(a_may_be_huge_or_tiny) {
    for (int round = 0; round < 8; round++) {
        const bmx_type type = BMX_F32 + round / 2;
        const double scale = is_double(type) ? 0x1p565 : 0x1p100;
        const solver solve = solvers[round % 2];
        const bmx_preconditioner kind =
            is_complex(type) ? BMX_PRECONDITION_OWN : BMX_PRECONDITION_NONE;
        const int64_t plain = iterations_at_scale(solve, type, kind, 1);
        assert_int_equal(iterations_at_scale(solve, type, kind, scale), plain);
        assert_int_equal(iterations_at_scale(solve, type, kind, 1 / scale), plain);
        /* Subnormal inner products may cost this one a restart. */
        iterations_at_scale(solve, type, BMX_PRECONDITION_DIAGONAL, round / 4 ? scale : 1 / scale);
    }
}

TEST(a_hermitian_mats_diagonal_is_real) {
    fill_system(BMX_CF64, 0);
    full[3][3] = __builtin_complex(2.5, (double)NAN);
    const system_of s = upload(BMX_CF64);
    full[3][3] = 2.5;
    assert_ok(bmx_cg(ctx, bmx_dense_operator(bmx_hermitian(s.dense, BMX_LOWER)), s.b, s.x, NULL,
                     &result));
    assert_true(result.outcome == BMX_SOLVE_CONVERGED && residual_of(s.x) <= 1e-6);
    assert_refused(
        bmx_cg(ctx, bmx_dense_operator(s.dense), s.b, bmx_col(s.dense, 0), NULL, &result),
        BMX_ERR_ARGUMENT, "overlaps");
    discard(s);
}

TEST(a_norm_that_overflows_is_no_convergence) {
    bmx_solver_options options = bmx_solver_defaults();
    const system_of s = upload(BMX_F32);
    options.has_guess = true;
    assert_ok(bmx_identity(ctx, s.dense) | bmx_fill(ctx, bmx_real(3e37), s.b) |
              bmx_fill(ctx, bmx_real(2e37), s.x));
    assert_ok(bmx_cg(ctx, bmx_dense_operator(s.dense), s.b, s.x, &options, &result));
    assert_int_equal(result.outcome, BMX_SOLVE_NOT_FINITE);
    discard(s);
}

TEST(failures_are_named) {
    bmx_solver_options plain = bmx_solver_defaults();
    plain.preconditioner = BMX_PRECONDITION_NONE;
    for (int which = 0; which < 2; which++) {
        memset(full, 0, sizeof full);
        for (int i = 0; i < N; i++) {
            full[i][i < 8 ? i : i ^ 1] = 1;
            right[i] = i == 8;
        }
        system_of s = upload(BMX_F64);
        const bmx_operator a = bmx_csr_operator(s.csr);
        assert_refused(solvers[which](ctx, a, s.b, s.x, NULL, &result), BMX_ERR_ARGUMENT,
                       "0 in row 8 (counted from 0)");
        assert_true(result.zero_row == 8 && element(s.x, 8, 0) == 1);
        assert_ok(solvers[which](ctx, a, s.b, s.x, &plain, &result));
        assert_true(result.outcome == BMX_SOLVE_BROKE_DOWN && result.residual == 1);
        assert_ok(bmx_fill(ctx, bmx_real(NAN), bmx_row(bmx_csr_parts_of(s.csr).values, 9)));
        assert_ok(solvers[which](ctx, a, s.b, s.x, &plain, &result));
        assert_true(result.outcome == BMX_SOLVE_NOT_FINITE && element(s.x, 8, 0) == 0);
        assert_refused(
            solvers[which](ctx, bmx_own_operator(multiply, &s.dense), s.b, s.x, NULL, &result),
            BMX_ERR_ARGUMENT, "BMX_PRECONDITION_NONE");
        assert_refused(solvers[which](ctx, a, s.b, bmx_row(s.x, 0), NULL, &result),
                       BMX_ERR_ARGUMENT, "x is 1 x 1");
        discard(s);
    }
}

enum { STRING = 100, VANISHING_PRODUCT = 42 };

/* Second differences, whose residual grows at first. One product comes out as 0. */
static bmx_status difference_with_a_gap(bmx_ctx *on, bmx_mat x, bmx_mat y, void *products) {
    const bmx_mat x_head = bmx_block(x, 0, 0, STRING - 1, 1),
                  x_tail = bmx_block(x, 1, 0, STRING - 1, 1);
    if (++*(int *)products == VANISHING_PRODUCT)
        return bmx_fill(on, bmx_real(0), y);
    assert_ok(bmx_axpby(on, bmx_real(2), x, bmx_real(0), y));
    assert_ok(bmx_axpy(on, bmx_real(-1), x_head, bmx_block(y, 1, 0, STRING - 1, 1)));
    return bmx_axpy(on, bmx_real(-1), x_tail, bmx_block(y, 0, 0, STRING - 1, 1));
}

static int go_on(int64_t iteration, double residual, void *data) {
    (void)iteration, (void)residual, (void)data;
    return 0;
}

TEST(a_late_breakdown_restarts) {
    const bmx_mat b = numbered(STRING, 1, 0), x = numbered(STRING, 1, 0);
    bmx_solver_options options = bmx_solver_defaults();
    options.preconditioner = BMX_PRECONDITION_NONE;
    /* With a callback, every iteration is looked at. */
    options.callback = go_on;
    assert_ok(bmx_fill(ctx, bmx_real(1), b));
    for (int which = 0; which < COUNT_OF(solvers); which++) {
        int products = 0;
        bmx_solver_result result;
        assert_ok(solvers[which](ctx, bmx_own_operator(difference_with_a_gap, &products), b, x,
                                 &options, &result));
        assert_true(products > VANISHING_PRODUCT);
        assert_int_equal(result.outcome, BMX_SOLVE_CONVERGED);
    }
    assert_ok(bmx_free(b) | bmx_free(x));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_breakdown_restarts),
        cmocka_unit_test(every_type_operator_and_preconditioner_converges),
        cmocka_unit_test(the_controls_are_obeyed),
        cmocka_unit_test(plain_cg_reports_a_residual_whose_square_vanishes),
        cmocka_unit_test(only_the_true_residual_says_converged),
        cmocka_unit_test(iterating_too_long_spoils_no_solution),
        cmocka_unit_test(b_may_be_huge_or_tiny_or_x_itself),
        cmocka_unit_test(a_may_be_huge_or_tiny),
        cmocka_unit_test(a_hermitian_mats_diagonal_is_real),
        cmocka_unit_test(a_norm_that_overflows_is_no_convergence),
        cmocka_unit_test(failures_are_named),
    };
    return RUN_ON_BACKEND(tests);
}
