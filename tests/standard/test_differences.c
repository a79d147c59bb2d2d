/* Inputs on which a vendor's library leaves reference BLAS. The suite has each kind for all
 * routines and types; these are the inputs as they were found. */
#include "support.h"

#include <fenv.h>

#include <complex.h>
#include <stdlib.h>

#define COL CblasColMajor
#define PLAIN CblasNoTrans

TEST(gemv_with_a_zero_beta_ignores_y) {
    double y[] = {NAN, NAN};
    cblas_dgemv(COL, PLAIN, 2, 2, 1, (double[]){1, 2, 3, 4}, 2, (double[]){1, 2}, 1, 0, y, 1);
    assert_equal(y[0], 7);
    assert_equal(y[1], 10);
}

TEST(a_zero_alpha_hides_its_operands) {
    const double nans[] = {NAN, NAN, NAN, NAN};
    double c[] = {1, 2, 3, 4};
    cblas_daxpy(4, 0, nans, 1, c, 1);
    cblas_dger(COL, 2, 2, 0, nans, 1, nans, 1, c, 2);
    cblas_dsyr(COL, CblasUpper, 2, 0, nans, 1, c, 2);
    cblas_dgemv(COL, PLAIN, 2, 2, 0, nans, 2, nans, 1, 3, c, 1);
    cblas_dgemm(COL, PLAIN, PLAIN, 2, 2, 2, 0, nans, 2, nans, 2, 2, c, 2);
    assert_memory_equal(c, ((double[]){6, 12, 6, 8}), sizeof c);
    cblas_dtrsm(COL, CblasLeft, CblasUpper, PLAIN, CblasNonUnit, 2, 2, 0, nans, 2, c, 2);
    assert_memory_equal(c, ((double[]){0, 0, 0, 0}), sizeof c);
}

TEST(an_empty_sum_still_scales_c) {
    double c[] = {1, 2, 3, 4};
    cblas_dgemm(COL, PLAIN, PLAIN, 2, 2, 0, 1, NULL, 2, NULL, 1, 2, c, 2);
    assert_memory_equal(c, ((double[]){2, 4, 6, 8}), sizeof c);
}

TEST(a_size_of_zero_returns_at_once) {
    double c = 5;
    cblas_dgemm(COL, PLAIN, PLAIN, 1, 0, 1, 1, NULL, 1, NULL, 1, 0, &c, 1);
    cblas_dgemv(COL, PLAIN, 1, 0, 1, NULL, 1, NULL, 1, 0, &c, 1);
    cblas_dscal(0, 0, &c, 1);
    assert_equal(c, 5);
    assert_equal(cblas_ddot(0, NULL, 1, NULL, 1), 0);
}

TEST(a_negative_increment_runs_backwards) {
    double y[] = {0, 0}, x[] = {1, 2};
    cblas_daxpy(2, 1, x, -1, y, 1);
    assert_memory_equal(y, ((double[]){2, 1}), sizeof y);
    cblas_dtrmv(COL, CblasUpper, PLAIN, CblasNonUnit, 2, (double[]){1, NAN, 3, 4}, 2, x, -1);
    assert_memory_equal(x, ((double[]){4, 5}), sizeof x);
}

TEST(a_zero_increment_follows_the_loop) {
    double x[] = {1, 2, 3}, y = 10;
    cblas_daxpy(3, 2, x, 1, &y, 0);
    assert_equal(y, 22);
    assert_equal(cblas_ddot(3, x, 1, &y, 0), 132);
    cblas_dswap(3, x, 1, &y, 0);
    assert_memory_equal(x, ((double[]){22, 1, 2}), sizeof x);
    assert_equal(y, 3);
}

TEST(nrm2_neither_overflows_nor_vanishes) {
    assert_near(cblas_dnrm2(2, (double[]){3e200, 4e200}, 1), 5e200, 1e-15);
    assert_near(cblas_dnrm2(2, (double[]){3e-200, 4e-200}, 1), 5e-200, 1e-15);
}

TEST(nrm2_takes_a_negative_increment) {
    assert_near(cblas_dnrm2(3, (double[]){1, 2, 3}, -1), sqrt(14), 1e-15);
}

TEST(iamax_gives_the_first_of_equals) {
    assert_int_equal(cblas_idamax(4, (double[]){1, 5, 5, 1}, 1), 1);
}

TEST(iamax_counts_elements_and_not_places) {
    double x[] = {1, 2, 3, 4, 5};
    int64_t found = -1;
    bmx_mat vector, index;
    assert_int_equal(cblas_idamax(3, x, 2), 2);
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 5, 1, x, 5, &vector));
    assert_ok(bmx_wrap(BMX_I64, BMX_COL_MAJOR, 1, 1, &found, 1, &index));
    assert_ok(bmx_iamax(ctx, bmx_block(vector, 2, 0, 3, 1), index));
    assert_ok(bmx_free(index));
    assert_ok(bmx_free(vector));
    assert_int_equal(found, 2);
}

TEST(izamax_adds_both_parts) {
    assert_int_equal(cblas_izamax(2, (double[]){2, 0, 1, 9}, 1), 1);
}

TEST(iamax_takes_a_nan_only_in_first_place) {
    assert_int_equal(cblas_idamax(3, (double[]){NAN, 1, 2}, 1), 0);
    assert_int_equal(cblas_idamax(3, (double[]){1, NAN, 2}, 1), 2);
}

TEST(the_other_searches_follow_iamax) {
    const double lowest[] = {-INFINITY, NAN, -INFINITY}, x[] = {NAN, 4, NAN, -2, 2};
    assert_int_equal(cblas_idmax(3, lowest, 1), 0);
    assert_true(cblas_dmax(3, lowest, 1) == -INFINITY);
    assert_true(cblas_damin(3, lowest, 1) == INFINITY);
    assert_true(isnan(cblas_dmin(5, x, 1)));
    assert_int_equal(cblas_idamin(4, x + 1, 1), 2);
    assert_equal(cblas_dmin(4, x + 1, 1), -2);
    assert_equal(cblas_damax(2, x + 3, -1), 0);
}

TEST(searches_take_the_two_zeros_for_equal) {
    assert_int_equal(cblas_idmax(3, (double[]){-1, -0.0, 0.0}, 1), 1);
    assert_int_equal(cblas_ismin(3, (float[]){1, 0.0F, -0.0F}, 1), 1);
}

/* The second length is past the short cut. Each extreme comes twice, far apart, among NaNs. */
TEST(long_searches_give_the_first_of_equals) {
    static double x[2 * 140001];
    for (int n = 1001; n <= 140001; n += 139000)
        for (int inc = 1; inc <= 2; inc++) {
            for (int at = 0; at < n * inc; at++)
                x[at] = at % inc ? 99 : at % 7 == 6 ? NAN : at % 2 ? -3 : 2;
            for (int copy = 0; copy < 2; copy++) {
                double *from = x + (ptrdiff_t)inc * (300 + copy * (n - 310));
                from[0] = 5, from[inc] = -6, from[inc + inc] = -1;
            }
            assert_int_equal(cblas_idmax(n, x, inc), 300);
            assert_int_equal(cblas_idmin(n, x, inc), 301);
            assert_int_equal(cblas_idamin(n, x, inc), 302);
            assert_equal(cblas_dmax(n, x, inc), 5);
            assert_equal(cblas_dmin(n, x, inc), -6);
            assert_equal(cblas_damax(n, x, inc), 6);
            assert_equal(cblas_damin(n, x, inc), 1);
        }
}

TEST(scal_always_multiplies) {
    double x[] = {NAN, 3};
    float y[] = {NAN, 3};
    cblas_dscal(1, 0, &x[0], 1);
    cblas_dscal(1, NAN, &x[1], 1);
    cblas_sscal(1, 0, &y[0], 1);
    cblas_sscal(1, NAN, &y[1], 1);
    assert_true(isnan(x[0]) && isnan(x[1]) && isnan(y[0]) && isnan(y[1]));
}

static void solve(const double a[4], double b[2]) {
    cblas_dtrsm(COL, CblasLeft, CblasUpper, PLAIN, CblasNonUnit, 2, 1, 1, a, 2, b, 2);
}

TEST(a_zero_pivot_shows) {
    double b[] = {1, 2};
    solve((double[]){1, 0, 3, 0}, b);
    assert_true(!isfinite(b[0]) && !isfinite(b[1]));
}

TEST(a_solve_inverts_no_block) {
    double b[] = {1e-200, 0};
    solve((double[]){1e-200, 0, 1, 1e-200}, b);
    assert_near(b[0], 1, 1e-15);
    assert_equal(b[1], 0);
}

TEST(herk_ignores_and_clears_the_imaginary_diagonal) {
    double c[] = {1, NAN};
    cblas_zherk(COL, CblasUpper, PLAIN, 1, 1, 1, (double[]){3, 4}, 1, 1, c, 1);
    assert_equal(c[0], 26);
    assert_equal(c[1], 0);
}

TEST(drotg_does_not_overflow) {
    double a = 3e200, b = 4e200, c, s;
    cblas_drotg(&a, &b, &c, &s);
    assert_near(a, 5e200, 1e-15);
    assert_near(c, 0.6, 1e-15);
    assert_near(s, 0.8, 1e-15);
}

TEST(zrotg_of_zero_gives_a_real_r) {
    double complex a = 0, b = 3 + 4 * I, s;
    double c;
    cblas_zrotg(&a, &b, &c, &s);
    assert_true(a == 5 && c == 0 && cabs(s - (0.6 - 0.8 * I)) < 1e-15);
}

TEST(dsdot_sums_in_double) {
    float x[32];
    for (int at = 0; at < 32; at++)
        x[at] = 4097;
    assert_equal(cblas_dsdot(32, x, 1, x, 1), 537133088);
}

TEST(scasum_takes_each_element_once) {
    enum { LONGEST = 300 };
    float complex x[LONGEST];
    for (int n = 1; n <= LONGEST; n++) {
        x[n - 1] = (float)n * (1 - I);
        assert_equal(cblas_scasum(n, x, 1), n * (n + 1));
    }
}

static int reported_position;

void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    (void)format;
    reported_position = strcmp(routine, "cblas_dgemm") == 0 ? position : -1;
}

TEST(a_small_lda_is_parameter_9) {
    double c[] = {1, 2, 3, 4};
    cblas_dgemm(COL, PLAIN, PLAIN, 2, 2, 2, 1, c, 1, c, 2, 0, c, 2);
    assert_int_equal(reported_position, 9);
    assert_memory_equal(c, ((double[]){1, 2, 3, 4}), sizeof c);
}

/* The large one is for tensor cores, which small products do not use. */
TEST(products_keep_full_precision) {
    enum { N = 512 };
    static float a[N * N], identity[N * N], c[N * N];
    for (int at = 0; at < N * N; at++) {
        a[at] = 1024.5F + 0x1p-12F;
        identity[at] = at % (N + 1) == 0 ? 1.0F : 0.0F;
    }
    cblas_sgemm(COL, PLAIN, PLAIN, 1, 1, 1, 1, (float[]){1024.5F}, 1, identity, 1, 0, c, 1);
    assert_equal(c[0], 1024.5);
    cblas_sgemm(COL, PLAIN, PLAIN, N, N, N, 1, a, N, identity, N, 0, c, N);
    assert_memory_equal(c, a, sizeof c);
}

/* Their vendor may lack these, and Netlib's programs never call them. */
TEST(complex_vectors_rotate) {
    float x[] = {1, 2}, y[] = {3, 4};
    double u[] = {1, 2}, v[] = {3, 4};
    cblas_csrot(1, x, 1, y, 1, 0.5F, 2);
    cblas_zdrot(1, u, 1, v, 1, 0.5, 2);
    assert_true(x[0] == 6.5 && x[1] == 9 && y[0] == -0.5 && y[1] == -2);
    assert_true(u[0] == 6.5 && u[1] == 9 && v[0] == -0.5 && v[1] == -2);
}

TEST(a_rotation_by_the_identity_writes_nothing) {
    static const double read_only[] = {1, 2}, identity[5] = {-2};
    cblas_drotm(1, (double *)read_only, 1, (double *)read_only + 1, 1, identity);
    assert_true(read_only[0] == 1 && read_only[1] == 2);
}

/* Our own allocations may then lie between its elements. */
TEST(a_vector_may_step_over_free_memory) {
    enum { BLOCKS = 64, LENGTH = 8000 };
    double *blocks[BLOCKS], *low = NULL, *high = NULL;
    for (int at = 0; at < BLOCKS; at++) {
        blocks[at] = calloc(LENGTH, sizeof(double));
        low = !low || (uintptr_t)blocks[at] < (uintptr_t)low ? blocks[at] : low;
        high = (uintptr_t)blocks[at] > (uintptr_t)high ? blocks[at] : high;
    }
    for (int at = 0; at < BLOCKS; at++)
        if (blocks[at] != low && blocks[at] != high)
            free(blocks[at]);
    const int step = (int)(((uintptr_t)high - (uintptr_t)low) / sizeof(double));
    static double y[LENGTH];
    low[1] = 1;
    high[1] = 2;
    cblas_dgemv(COL, PLAIN, LENGTH, 2, 1, low, step, (double[]){1, 1}, 1, 0, y, 1);
    assert_true(y[1] == 3);
    free(low);
    free(high);
}

TEST(a_dot_raises_the_flags_that_the_reference_does) {
    const double ones[] = {1, 1}, x[][2] = {{-INFINITY, INFINITY}, {1e308, 1e308}, {NAN, 1}};
    const int flags[] = {FE_INVALID, FE_OVERFLOW, 0};
    for (int at = 0; at < 3; at++) {
        cblas_ddot(2, ones, 1, ones, 1);
        feclearexcept(FE_ALL_EXCEPT);
        assert_true(!isfinite(cblas_ddot(2, ones, 1, x[at], 1)));
        assert_true(fetestexcept(FE_INVALID | FE_OVERFLOW) == flags[at]);
    }
}

enum { SIDE = 5, ROUTINES_WITH_TRANS = 9 };

static void call_with_trans(int routine, CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, const void *a,
                            const void *b, void *c) {
    const double complex alpha = 2 - I, beta = I;
    const int m = SIDE - 1, n = SIDE - 2;
    if (routine == 0)
        cblas_zgemm(layout, trans, PLAIN, m, n, SIDE, &alpha, a, SIDE, b, SIDE, &beta, c, SIDE);
    else if (routine == 1)
        cblas_zgemm(layout, CblasTrans, trans, m, n, SIDE, &alpha, b, SIDE, a, SIDE, &beta, c,
                    SIDE);
    else if (routine == 2)
        cblas_zgemmt(layout, CblasUpper, trans, PLAIN, m, n, &alpha, a, SIDE, b, SIDE, &beta, c,
                     SIDE);
    else if (routine == 3)
        cblas_zgemv(layout, trans, m, n, &alpha, a, SIDE, b, 1, &beta, c, 2);
    else if (routine == 4)
        cblas_zgbmv(layout, trans, m, n, 1, 2, &alpha, a, SIDE, b, 1, &beta, c, 1);
    else if (routine == 5)
        cblas_ztpmv(layout, CblasLower, trans, CblasNonUnit, m, a, c, 1);
    else if (routine == 6)
        cblas_ztrsv(layout, CblasUpper, trans, CblasUnit, m, a, SIDE, c, 1);
    else if (routine == 7)
        cblas_ztrmm(layout, CblasRight, CblasLower, trans, CblasNonUnit, m, n, &alpha, a, SIDE, c,
                    SIDE);
    else
        cblas_ztrsm(layout, CblasLeft, CblasUpper, trans, CblasUnit, m, n, &alpha, a, SIDE, c,
                    SIDE);
}

void zgemv_(const char *, const int *, const int *, const void *, const void *, const int *,
            const void *, const int *, const void *, void *, const int *);

TEST(conj_no_trans_conjugates_and_does_not_transpose) {
    double complex a[SIDE * SIDE], conjugate[SIDE * SIDE], found[SIDE * SIDE], wanted[SIDE * SIDE];
    for (int call = 0; call < 2 * ROUTINES_WITH_TRANS; call++) {
        const CBLAS_LAYOUT layout = call % 2 ? COL : CblasRowMajor;
        for (int at = 0; at < SIDE * SIDE; at++) {
            a[at] = __builtin_complex((double)(at % 3), (double)(at % 4 - 1));
            conjugate[at] = conj(a[at]);
            found[at] = wanted[at] = __builtin_complex((double)(at % 5), -1.0);
        }
        call_with_trans(call / 2, layout, (CBLAS_TRANSPOSE)114, a, a, found);
        call_with_trans(call / 2, layout, PLAIN, conjugate, a, wanted);
        for (int at = 0; at < SIDE * SIDE; at++)
            assert_true(found[at] == wanted[at]);
    }
    const int one = 1, two = 2;
    zgemv_("r", &two, &one, &(double complex){1}, (double complex[]){I, 2 * I}, &two,
           &(double complex){3}, &one, &(double complex){0}, found, &one);
    assert_true(found[0] == -3 * I && found[1] == -6 * I);
}

TEST(an_empty_matrix_may_have_a_leading_dimension_of_0) {
    double c[] = {1, 2, 3, 4};
    cblas_dgemm(COL, CblasTrans, PLAIN, 2, 2, 0, 1, NULL, 0, NULL, 0, 2, c, 2);
    cblas_dgemm(CblasRowMajor, PLAIN, PLAIN, 2, 2, 0, 1, NULL, 0, NULL, 0, 2, c, 2);
    cblas_dsyrk(COL, CblasUpper, CblasTrans, 2, 0, 1, NULL, 0, 2, c, 2);
    assert_memory_equal(c, ((double[]){8, 8, 24, 32}), sizeof c);
    cblas_dgemm(COL, PLAIN, PLAIN, 2, 2, 1, 1, c, 0, c, 1, 0, c, 2);
    assert_int_equal(reported_position, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rotation_by_the_identity_writes_nothing),
        cmocka_unit_test(a_vector_may_step_over_free_memory),
        cmocka_unit_test(a_dot_raises_the_flags_that_the_reference_does),
        cmocka_unit_test(gemv_with_a_zero_beta_ignores_y),
        cmocka_unit_test(a_zero_alpha_hides_its_operands),
        cmocka_unit_test(an_empty_sum_still_scales_c),
        cmocka_unit_test(a_size_of_zero_returns_at_once),
        cmocka_unit_test(a_negative_increment_runs_backwards),
        cmocka_unit_test(a_zero_increment_follows_the_loop),
        cmocka_unit_test(nrm2_neither_overflows_nor_vanishes),
        cmocka_unit_test(nrm2_takes_a_negative_increment),
        cmocka_unit_test(iamax_gives_the_first_of_equals),
        cmocka_unit_test(iamax_counts_elements_and_not_places),
        cmocka_unit_test(izamax_adds_both_parts),
        cmocka_unit_test(iamax_takes_a_nan_only_in_first_place),
        cmocka_unit_test(the_other_searches_follow_iamax),
        cmocka_unit_test(searches_take_the_two_zeros_for_equal),
        cmocka_unit_test(long_searches_give_the_first_of_equals),
        cmocka_unit_test(scal_always_multiplies),
        cmocka_unit_test(a_zero_pivot_shows),
        cmocka_unit_test(a_solve_inverts_no_block),
        cmocka_unit_test(herk_ignores_and_clears_the_imaginary_diagonal),
        cmocka_unit_test(drotg_does_not_overflow),
        cmocka_unit_test(zrotg_of_zero_gives_a_real_r),
        cmocka_unit_test(dsdot_sums_in_double),
        cmocka_unit_test(scasum_takes_each_element_once),
        cmocka_unit_test(a_small_lda_is_parameter_9),
        cmocka_unit_test(conj_no_trans_conjugates_and_does_not_transpose),
        cmocka_unit_test(an_empty_matrix_may_have_a_leading_dimension_of_0),
        cmocka_unit_test(products_keep_full_precision),
        cmocka_unit_test(complex_vectors_rotate),
    };
    open_backend();
    /* The first call never takes the short cut, so get it out of the way. */
    cblas_ddot(1, &(double){1}, 1, &(double){1}, 1);
    return cmocka_run_group_tests(tests, NULL, close_backend);
}
