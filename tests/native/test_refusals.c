/* Bad input to the native API gives a status and a message, and changes nothing. */
#include "support.h"

static const bmx_status bad = BMX_ERR_ARGUMENT;
static bmx_mat a, b, c;
static bmx_scalar one;

static int make_mats(void **state) {
    (void)state;
    one = bmx_real(1);
    a = numbered(4, 3, 1);
    b = numbered(3, 5, 2);
    c = numbered(4, 5, 3);
    return 0;
}

static int check_unchanged(void **state) {
    const bmx_mat mats[] = {a, b, c};
    (void)state;
    for (int seed = 1; seed <= 3; seed++) {
        const bmx_mat mat = mats[seed - 1];
        for (int64_t at = 0; at < mat.rows * mat.cols; at++)
            assert_equal(element(mat, at % mat.rows, at / mat.rows),
                         number_at(at % mat.rows, at / mat.rows, seed));
        assert_ok(bmx_free(mat));
    }
    return 0;
}

TEST(mismatched_shapes) {
    assert_refused(bmx_gemm(ctx, one, a, bmx_t(b), one, c), bad,
                   "bmx_gemm: a is 4 x 3 and b is 5 x 3");
    assert_refused(bmx_gemm(ctx, one, a, b, one, bmx_t(c)), bad, "c is 5 x 4, but must be 4 x 5");
    assert_refused(bmx_axpy(ctx, one, a, c), bad, "y is 4 x 5, but must be 4 x 3");
    assert_refused(bmx_gemv(ctx, one, a, bmx_row(b, 0), one, bmx_col(c, 0)), bad,
                   "x has 5 elements");
    assert_refused(bmx_gemv(ctx, one, a, b, one, bmx_col(c, 0)), bad,
                   "x is 3 x 5, which is no vector");
    assert_refused(bmx_nrm2(ctx, a, c), bad, "result is 4 x 5");
    assert_refused(bmx_scal(ctx, bmx_at(a), c), bad, "alpha is 4 x 3");
    assert_refused(bmx_rotm(ctx, bmx_col(a, 0), bmx_col(c, 0), bmx_col(b, 0)), bad, "param has 3");
}

TEST(mismatched_types) {
    bmx_mat single, index;
    assert_ok(bmx_new(BMX_F32, BMX_COL_MAJOR, 4, 5, &single));
    assert_ok(bmx_new(BMX_I32, BMX_COL_MAJOR, 1, 1, &index));
    assert_refused(bmx_copy(ctx, single, c), bad,
                   "y is BMX_F64, but the operands before it are BMX_F32");
    assert_refused(bmx_scal(ctx, bmx_complex(1, 2), c), bad, "alpha is (1, 2), but must be real");
    assert_refused(bmx_scal(ctx, bmx_at(bmx_block(single, 0, 0, 1, 1)), c), bad,
                   "alpha is BMX_F32");
    assert_refused(bmx_scal(ctx, one, index), bad, "no floating type");
    assert_refused(bmx_asum(ctx, a, index), bad, "result is BMX_I32");
    assert_refused(bmx_iamax(ctx, bmx_col(a, 0), bmx_block(c, 0, 0, 1, 1)), bad,
                   "index is BMX_F64");
    assert_ok(bmx_free(single));
    assert_ok(bmx_free(index));
}

TEST(wrong_structures) {
    const bmx_mat square = bmx_block(a, 0, 0, 3, 3),
                  upper = bmx_triangular(square, BMX_UPPER, BMX_UNIT);
    assert_refused(bmx_trsm(ctx, BMX_LEFT, one, square, b), bad,
                   "a is general, but must be triangular");
    assert_refused(bmx_trsm(ctx, 7, one, upper, b), bad, "side is 7");
    assert_refused(bmx_gemm(ctx, one, upper, b, one, bmx_block(c, 0, 0, 3, 5)), bad,
                   "a is triangular");
    assert_refused(bmx_syrk(ctx, one, a, one, bmx_block(c, 0, 0, 4, 4)), bad, "must be symmetric");
    assert_refused(bmx_trmv(ctx, bmx_packed(bmx_col(b, 0), BMX_COL_MAJOR, 2, BMX_UPPER), c), bad,
                   "a is packed");
}

TEST(views_out_of_range) {
    assert_refused(bmx_scal(ctx, one, bmx_block(c, 2, 0, 3, 1)), bad,
                   "bmx_block(4 x 5 Mat, 2, 0, 3, 1)");
    assert_refused(bmx_scal(ctx, one, bmx_row(bmx_t(bmx_col(c, 5)), 0)), bad,
                   "bmx_col(4 x 5 Mat, 5)");
    assert_refused(bmx_scal(ctx, one, bmx_block(c, 1, 1, INT64_MAX, 1)), bad, "bmx_block");
    assert_refused(bmx_scal(ctx, one, bmx_diagonal(c, -4)), bad, "bmx_diagonal(4 x 5 Mat, -4)");
    assert_refused(bmx_scal(ctx, one, bmx_every(c, 0, 1)), bad, "steps that are not 0");
    assert_refused(bmx_scal(ctx, bmx_at(bmx_row(a, -1)), c), bad,
                   "alpha is the invalid view bmx_row");
    assert_refused(bmx_trmv(ctx, bmx_triangular(a, BMX_UPPER, BMX_UNIT), c), bad,
                   "bmx_triangular(4 x 3");
    assert_refused(bmx_trmv(ctx, bmx_band(a, BMX_COL_MAJOR, 3, 3, 1, 1), c), bad, "bmx_band(4 x 3");
    bmx_mat stretched = c;
    stretched.cols = 6;
    assert_refused(bmx_scal(ctx, one, stretched), bad, "is not a view of its storage");
}

TEST(stale_and_unmade_mats) {
    const bmx_mat freed = numbered(4, 5, 0), view = bmx_t(freed);
    assert_refused(bmx_free(view), bad, "view");
    assert_ok(bmx_free(freed));
    const bmx_mat successor = numbered(4, 5, 0);
    assert_refused(bmx_copy(ctx, bmx_t(view), c), BMX_ERR_STALE, "x is stale");
    assert_refused(bmx_free(freed), BMX_ERR_STALE, "stale");
    assert_refused(bmx_scal(ctx, one, (bmx_mat){0}), bad, "never made");
    assert_refused(bmx_scal(ctx, bmx_at((bmx_mat){0}), c), bad, "alpha was never made");
    assert_refused(bmx_scal(NULL, one, c), bad, "ctx is NULL");
    assert_ok(bmx_free((bmx_mat){0}));
    assert_ok(bmx_free(successor));
}

TEST(impossible_arrays) {
    bmx_mat mat;
    double data[4] = {0};
    void *lent;
    assert_refused(bmx_new(BMX_F64, BMX_COL_MAJOR, INT64_C(1) << 40, INT64_C(1) << 40, &mat), bad,
                   "overflows");
    assert_int_equal(mat.storage, 0);
    assert_refused(bmx_new(BMX_F64, BMX_COL_MAJOR, 2, -1, &mat), bad, "cols is -1");
    assert_refused(bmx_new(99, BMX_COL_MAJOR, 2, 2, &mat), bad, "type is 99");
    assert_refused(bmx_new(BMX_F64, 0, 2, 2, &mat), bad, "layout is 0");
    assert_refused(bmx_wrap(BMX_F64, BMX_ROW_MAJOR, 1, 4, data, 3, &mat), bad, "ld is 3");
    assert_refused(bmx_wrap(BMX_F64, BMX_ROW_MAJOR, 1, 4, NULL, 4, &mat), bad, "data is NULL");
    assert_refused(bmx_read(c, BMX_COL_MAJOR, data, 3), bad, "ld is 3");
    assert_ok(bmx_wrap_const(BMX_F64, BMX_COL_MAJOR, 4, 1, data, 4, &mat));
    assert_refused(bmx_copy(ctx, bmx_col(c, 0), mat), bad, "y wraps a const array");
    assert_refused(bmx_host(mat, BMX_READ | BMX_WRITE, &lent), bad, "const array");
    assert_ok(bmx_free(mat));
}

TEST(outputs_that_overlap_inputs) {
    const bmx_mat square = bmx_block(c, 0, 0, 4, 4);
    assert_refused(bmx_gemm(ctx, one, square, square, one, square), bad,
                   "c, which is written, overlaps a");
    assert_refused(bmx_copy(ctx, square, bmx_t(square)), bad, "overlaps x");
    assert_refused(bmx_axpy(ctx, one, bmx_diagonal(c, 0), bmx_col(c, 2)), bad, "overlaps x");
    assert_refused(bmx_swap(ctx, bmx_row(square, 1), bmx_col(c, 3)), bad, "overlaps x");
    assert_refused(bmx_nrm2(ctx, c, bmx_block(c, 3, 4, 1, 1)), bad, "result, which is written");
    assert_refused(bmx_trsv(ctx, bmx_triangular(square, BMX_LOWER, BMX_NON_UNIT), bmx_col(c, 3)),
                   bad, "overlaps a");
}

TEST(unknown_backends) {
    bmx_ctx *other = ctx;
    assert_refused(bmx_open("cpu,cudda", &other), bad,
                   "\"cudda\"; the names are auto, cpu (or cblas), cuda");
    assert_null(other);
    assert_refused(bmx_open("cpu:openblass", &other), bad,
                   "openblas, blis, mkl, reference or a path");
    assert_refused(bmx_open("cpu:/no/such.so", &other), BMX_ERR_UNAVAILABLE, "/no/such.so");
    assert_refused(bmx_open("cpu:libm.so.6", &other), BMX_ERR_UNAVAILABLE,
                   "lacks the symbol cblas_scopy");
    assert_refused(bmx_open("cpu:libblasmux.so.0", &other), BMX_ERR_UNAVAILABLE, "blasmux itself");
    assert_ok(bmx_open(" C BLAS ,, ", &other));
    assert_ok(bmx_close(other));
}

#define WITH_MATS(name) cmocka_unit_test_setup_teardown(name, make_mats, check_unchanged)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_MATS(mismatched_shapes),
        WITH_MATS(mismatched_types),
        WITH_MATS(wrong_structures),
        WITH_MATS(views_out_of_range),
        WITH_MATS(stale_and_unmade_mats),
        WITH_MATS(impossible_arrays),
        WITH_MATS(outputs_that_overlap_inputs),
        cmocka_unit_test(unknown_backends),
    };
    return RUN_ON_BACKEND(tests);
}
