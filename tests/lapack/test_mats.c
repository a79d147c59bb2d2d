/* LAPACK on Mats: views, residency and refusals. `blasmux diff` has the arithmetic. */
#include "base/numbers.h"
#include "support.h"

#include <stdlib.h>

enum { N = 40 };

static bmx_mat new_mat(bmx_type type, int64_t rows, int64_t cols) {
    bmx_mat mat;
    assert_ok(bmx_new(type, BMX_COL_MAJOR, rows, cols, &mat));
    return mat;
}

static void free_all(const bmx_mat *mats, int count) {
    while (count-- > 0)
        assert_ok(bmx_free(mats[count]));
}

static double entry(int64_t i, int64_t j) {
    return 1 / (1 + fabs((double)(i - j))) + (i == j ? N : 0);
}

static void write_definite(bmx_mat a) {
    static double elements[N * N];
    for (int at = 0; at < N * N; at++)
        elements[at] = entry(at % N, at / N);
    assert_ok(bmx_write(a, BMX_COL_MAJOR, elements, N));
}

/* B is A's second column, so X is the identity's. */
static void write_right_side(bmx_mat b) {
    double elements[N];
    for (int i = 0; i < N; i++)
        elements[i] = entry(i, 1);
    assert_ok(bmx_write(b, BMX_COL_MAJOR, elements, N));
}

static void check_solution(bmx_mat x) {
    for (int i = 0; i < N; i++)
        assert_true(fabs(element(x, i, 0) - (i == 1)) < 1e-14);
}

TEST(any_view_serves_and_its_neighbours_stay) {
    const bmx_mat all[] = {numbered(2L * N, 3L * N, 1), new_mat(BMX_F64, 2, 2L * N),
                           new_mat(BMX_I64, 2, N)};
    const bmx_mat a = bmx_every(all[0], -2, 3), b = bmx_t(bmx_every(bmx_row(all[1], 0), 1, -2));
    const bmx_mat pivots = bmx_row(all[2], 1), taus = bmx_block(all[1], 1, 0, 1, N);
    int64_t info = -1;
    for (int method = 0; method < 4; method++) {
        write_definite(a);
        write_right_side(b);
        if (method == 0) {
            assert_ok(bmx_getrf(ctx, a, pivots, &info));
            assert_ok(bmx_getrs(ctx, BMX_TRANS, a, pivots, b));
        } else if (method == 1) {
            assert_ok(bmx_potrf(ctx, bmx_symmetric(a, BMX_UPPER), &info));
            assert_ok(bmx_potrs(ctx, bmx_symmetric(a, BMX_UPPER), b));
        } else if (method == 2) {
            assert_ok(bmx_gels(ctx, a, b, &info));
        } else {
            assert_ok(bmx_geqrf(ctx, a, taus));
            assert_ok(bmx_ormqr(ctx, BMX_RIGHT, BMX_NO_TRANS, a, taus, bmx_t(b)));
            assert_ok(bmx_trsm(ctx, BMX_LEFT, bmx_real(1),
                               bmx_triangular(a, BMX_UPPER, BMX_NON_UNIT), b));
        }
        assert_int_equal(info, 0);
        check_solution(b);
    }
    assert_equal(element(all[0], 0, 0), number_at(0, 0, 1));
    assert_equal(element(all[0], 1, 1), number_at(1, 1, 1));
    free_all(all, 3);
}

TEST(info_names_the_first_bad_pivot) {
    const bmx_mat all[] = {new_mat(BMX_F64, N, N), new_mat(BMX_I64, N, 1)};
    const bmx_mat a = all[0];
    int64_t info;
    write_definite(a);
    assert_ok(bmx_fill(ctx, bmx_real(0), bmx_col(a, 30)));
    assert_ok(bmx_trtri(ctx, bmx_triangular(a, BMX_LOWER, BMX_NON_UNIT), &info));
    assert_int_equal(info, 31);
    assert_equal(element(a, 0, 0), entry(0, 0));
    assert_ok(bmx_potrf(ctx, bmx_symmetric(a, BMX_LOWER), &info));
    assert_int_equal(info, 31);
    assert_ok(bmx_fill(ctx, bmx_real(0), bmx_col(a, 30)));
    assert_ok(bmx_getrf(ctx, a, all[1], &info));
    assert_int_equal(info, 31);
    assert_ok(bmx_getri(ctx, a, all[1], &info));
    assert_int_equal(info, 31);
    free_all(all, 2);
}

TEST(empty_problems_and_no_reflectors) {
    const bmx_mat all[] = {numbered(3, 2, 1), new_mat(BMX_F64, 0, 1), new_mat(BMX_I64, 0, 1)};
    int64_t info = -1;
    assert_ok(bmx_getrf(ctx, bmx_block(all[0], 0, 0, 3, 0), all[2], &info));
    assert_int_equal(info, 0);
    assert_ok(bmx_ormqr(ctx, BMX_LEFT, BMX_TRANS, bmx_col(all[0], 0), all[1], bmx_col(all[0], 1)));
    assert_equal(element(all[0], 2, 1), number_at(2, 1, 1));
    assert_ok(bmx_orgqr(ctx, all[0], all[1]));
    for (int at = 0; at < 6; at++)
        assert_equal(element(all[0], at % 3, at / 3), at % 3 == at / 3);
    free_all(all, 3);
}

TEST(refusals_name_their_cause_and_change_nothing) {
    const bmx_mat all[] = {numbered(4, 4, 1), new_mat(BMX_I64, 4, 1), numbered(4, 1, 2),
                           new_mat(BMX_I32, 4, 1), new_mat(BMX_CF64, 4, 5)};
    const bmx_mat a = all[0], pivots = all[1], b = all[2], z = bmx_block(all[4], 0, 0, 4, 4);
    const bmx_mat wide = bmx_block(a, 0, 0, 3, 4), last = bmx_col(all[4], 4);
    const bmx_status bad = BMX_ERR_ARGUMENT;
    int64_t info;
    assert_refused(bmx_getrf(ctx, a, pivots, NULL), bad, "info is NULL");
    assert_refused(bmx_getrf(ctx, a, all[3], &info), bad, "must be BMX_I64");
    assert_refused(bmx_getrf(ctx, wide, pivots, &info), bad, "must have 3");
    assert_refused(bmx_getri(ctx, wide, pivots, &info), bad, "not square");
    assert_refused(bmx_getrs(ctx, 0, a, pivots, b), bad, "trans is 0");
    assert_refused(bmx_getrs(ctx, BMX_NO_TRANS, a, pivots, wide), bad, "b has 3 rows");
    assert_refused(bmx_getrs(ctx, BMX_NO_TRANS, a, pivots, bmx_col(a, 0)), bad, "overlaps");
    assert_refused(bmx_potrf(ctx, a, &info), bad, "see bmx_symmetric");
    assert_refused(bmx_potrf(ctx, bmx_symmetric(z, BMX_LOWER), &info), bad, "must be Hermitian");
    assert_refused(bmx_trtri(ctx, a, &info), bad, "see bmx_triangular");
    assert_refused(bmx_geqrf(ctx, a, bmx_col(a, 0)), bad, "overlaps");
    assert_refused(bmx_orgqr(ctx, a, bmx_col(a, 3)), bad, "overlaps");
    assert_refused(bmx_orgqr(ctx, wide, bmx_row(b, 0)), bad, "only 3 columns");
    assert_refused(bmx_orgqr(ctx, bmx_t(wide), b), bad, "that many reflectors");
    assert_refused(bmx_ormqr(ctx, BMX_RIGHT, BMX_TRANS, a, bmx_row(b, 0), b), bad, "must have 1");
    assert_refused(bmx_ormqr(ctx, BMX_LEFT, BMX_TRANS, z, bmx_row(last, 0), last), bad,
                   "complex Q");
    assert_refused(bmx_gels(ctx, bmx_block(a, 0, 0, 4, 0), b, &info), bad, "empty");
    assert_ok(bmx_write(pivots, BMX_COL_MAJOR, (const int64_t[]){0, 1, 4, 3}, 4));
    assert_refused(bmx_getrs(ctx, BMX_NO_TRANS, a, pivots, b), bad, "pivot 2 is 4");
    assert_equal(element(a, 0, 0), number_at(0, 0, 1));
    assert_equal(element(b, 0, 0), number_at(0, 0, 2));
    free_all(all, 5);
}

/* Its eigenvalues are 1 and 3, times the scale. */
static void write_pair(bmx_mat a, double scale) {
    assert_ok(bmx_write(a, BMX_COL_MAJOR, (const double[]){2 * scale, scale, scale, 2 * scale}, 2));
}

TEST(spectra_at_any_scale_in_views_of_one_mat) {
    static const double scales[] = {1, 1e300, 1e-300, 0x1p-1060};
    const bmx_mat all = new_mat(BMX_F64, 2, 8), a = bmx_block(all, 0, 0, 2, 2);
    const bmx_mat values = bmx_col(all, 2), b = bmx_col(all, 3),
                  u = bmx_t(bmx_block(all, 0, 4, 2, 2));
    int64_t rank;
    for (int at = 0; at < COUNT_OF(scales); at++) {
        const double scale = scales[at];
        write_pair(a, scale);
        assert_ok(bmx_eigh(ctx, bmx_symmetric(a, BMX_UPPER), values, u));
        assert_true(fabs(element(values, 0, 0) / scale - 1) < 1e-14);
        assert_true(fabs(element(u, 0, 0) * element(u, 1, 0) + 0.5) < 1e-14);
        assert_ok(bmx_svd(ctx, a, values, bmx_no_mat(), u));
        assert_true(fabs(element(values, 0, 0) / scale - 3) < 1e-14);
        assert_true(fabs(element(u, 0, 0) * element(u, 0, 1) - 0.5) < 1e-14);
        assert_equal(element(a, 1, 0), scale);
    }
    write_pair(a, 1);
    assert_ok(bmx_write(b, BMX_COL_MAJOR, (const double[]){6, 0}, 2));
    assert_ok(bmx_lstsq(ctx, a, b, 0.5, values, &rank));
    assert_int_equal(rank, 1);
    assert_true(fabs(element(b, 0, 0) - 1) + fabs(element(b, 1, 0) - 1) < 1e-14);
    write_pair(a, 0);
    assert_ok(bmx_lstsq(ctx, a, b, 0, values, &rank));
    assert_true(rank == 0 && element(b, 0, 0) == 0);
    assert_ok(bmx_free(all));
}

TEST(least_squares_near_overflow_and_underflow) {
    static const double sizes[][2] = {{1.2e308, 1e300}, {1e300, 1.2e308}, {1e-310, 1e-310}};
    const bmx_mat all[] = {new_mat(BMX_F64, 3, 2), new_mat(BMX_F64, 3, 2), new_mat(BMX_F64, 2, 1)};
    for (int at = 0; at < 2 * COUNT_OF(sizes); at++) {
        const double x = sizes[at / 2][0], y = sizes[at / 2][1];
        int64_t info = 0;
        assert_ok(bmx_write(all[0], BMX_COL_MAJOR, (const double[]){x, x, x, x, 0, -x}, 3));
        assert_ok(bmx_fill(ctx, bmx_real(y), all[1]));
        assert_ok(at % 2 ? bmx_gels(ctx, all[0], all[1], &info)
                         : bmx_lstsq(ctx, all[0], all[1], -1, all[2], NULL));
        assert_int_equal(info, 0);
        assert_near(element(all[1], 0, 1), y / x, 1e-13);
    }
    free_all(all, 3);
}

TEST(a_huge_or_nan_right_side_leaves_a_tiny_one_its_digits) {
    const bmx_mat all[] = {new_mat(BMX_F64, 2, 2), new_mat(BMX_F64, 2, 2), new_mat(BMX_F64, 2, 1)};
    for (int at = 0; at < 3; at++) {
        const double tiny = at == 2 ? 3e-300 : 3e-50, b[] = {at == 2 ? NAN : 1e280, 1, 0, tiny};
        assert_ok(bmx_identity(ctx, all[0]));
        assert_ok(bmx_write(all[1], BMX_COL_MAJOR, b, 2));
        assert_ok(at ? bmx_gels(ctx, all[0], all[1], &(int64_t){0})
                     : bmx_lstsq(ctx, all[0], all[1], -1, all[2], NULL));
        assert_near(element(all[1], 1, 1) / tiny, 1, 1e-14);
    }
    free_all(all, 3);
}

/* QR does not mind the scale of a column, but LQ does. */
TEST(gels_factors_a_square_matrix_alike_in_both_layouts) {
    static const double columns[] = {3, 1, 2, 1, 5, 1, 7e15, 3e15, -11e15};
    const bmx_mat all[] = {new_mat(BMX_F64, 3, 3), new_mat(BMX_F64, 3, 1)};
    for (int at = 0; at < 2; at++) {
        const bmx_mat a = at ? bmx_t(all[0]) : all[0];
        assert_ok(bmx_write(a, BMX_COL_MAJOR, columns, 3));
        assert_ok(bmx_write(all[1], BMX_COL_MAJOR, (const double[]){12, 14, -7}, 3));
        assert_ok(bmx_gels(ctx, a, all[1], &(int64_t){0}));
        assert_near(element(all[1], 1, 0), 2, 1e-14);
    }
    free_all(all, 2);
}

TEST(spectra_refuse_by_name_and_change_nothing) {
    const bmx_mat all[] = {numbered(3, 2, 1), numbered(2, 1, 2), numbered(3, 3, 3),
                           new_mat(BMX_F32, 2, 1)};
    const bmx_mat a = all[0], values = all[1], u = all[2], square = bmx_block(a, 0, 0, 2, 2);
    const bmx_status bad = BMX_ERR_ARGUMENT;
    int64_t rank;
    assert_refused(bmx_eigh(ctx, square, values, bmx_no_mat()), bad, "see bmx_symmetric");
    assert_refused(bmx_eigh(ctx, bmx_symmetric(square, BMX_LOWER), values, u), bad,
                   "must be 2 x 2");
    assert_refused(bmx_eigh(ctx, bmx_symmetric(square, BMX_LOWER), values, square), bad,
                   "overlaps");
    assert_refused(bmx_svd(ctx, a, all[3], bmx_no_mat(), bmx_no_mat()), bad, "must be BMX_F64");
    assert_refused(bmx_svd(ctx, a, bmx_col(u, 0), bmx_no_mat(), bmx_no_mat()), bad, "must have 2");
    assert_refused(bmx_svd(ctx, a, values, u, bmx_block(u, 0, 0, 2, 2)), bad, "overlaps");
    assert_refused(bmx_lstsq(ctx, a, u, NAN, values, &rank), bad, "rcond is NaN");
    assert_ok(bmx_svd(ctx, bmx_block(a, 0, 0, 3, 0), bmx_block(values, 0, 0, 0, 1), bmx_no_mat(),
                      bmx_no_mat()));
    for (int at = 0; at < 2; at++) {
        assert_ok(bmx_fill(ctx, bmx_real(at ? NAN : -INFINITY), bmx_block(a, 1, 0, 1, 1)));
        assert_refused(bmx_svd(ctx, a, values, u, bmx_no_mat()), bad, "not finite");
        assert_refused(bmx_lstsq(ctx, a, u, 0, values, &rank), bad, "not finite");
        assert_refused(bmx_eigh(ctx, bmx_symmetric(square, BMX_LOWER), values, bmx_no_mat()), bad,
                       "not finite");
    }
    assert_equal(element(values, 1, 0), number_at(1, 0, 2));
    assert_equal(element(u, 2, 2), number_at(2, 2, 3));
    free_all(all, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_view_serves_and_its_neighbours_stay),
        cmocka_unit_test(info_names_the_first_bad_pivot),
        cmocka_unit_test(empty_problems_and_no_reflectors),
        cmocka_unit_test(spectra_at_any_scale_in_views_of_one_mat),
        cmocka_unit_test(least_squares_near_overflow_and_underflow),
        cmocka_unit_test(a_huge_or_nan_right_side_leaves_a_tiny_one_its_digits),
        cmocka_unit_test(gels_factors_a_square_matrix_alike_in_both_layouts),
        cmocka_unit_test(spectra_refuse_by_name_and_change_nothing),
        cmocka_unit_test(refusals_name_their_cause_and_change_nothing)};
    setenv("BLASMUX_PRIVATE_LAPACK_BLOCK", "8", 1);
    return RUN_ON_BACKEND(tests);
}
