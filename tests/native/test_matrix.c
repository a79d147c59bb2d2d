/* What the shared suite leaves out of the matrix helpers, batches and half precision. Runs with
 * BLASMUX_DEVICE_MEMORY=1M. */
#include "suite/problem.h"
#include "support.h"

#include <complex.h>
#include <stdlib.h>

static double norm(bmx_norm_kind kind, bmx_mat a) {
    const bmx_mat result = numbered(1, 1, 0);
    assert_ok(bmx_norm(ctx, kind, a, result));
    const double value = element(result, 0, 0);
    assert_ok(bmx_free(result));
    return value;
}

/* The second order is streamed through a device. */
TEST(identity_and_triangles_at_any_size) {
    for (int64_t n = 5; n <= 500; n *= 100) {
        const bmx_mat a = numbered(n, n, 1), b = numbered(n, n + 1, 2),
                      square = bmx_block(b, 0, 0, n, n);
        assert_ok(bmx_identity(ctx, b));
        for (int64_t at = 0; at < n; at += 2) {
            assert_equal(element(b, at, at), 1);
            assert_equal(element(b, at, n) + element(b, (at + 90) % n, at), (at + 90) % n == at);
        }
        assert_ok(bmx_copy(ctx, bmx_symmetric(a, BMX_LOWER), square));
        assert_equal(element(b, 1, n - 1), number_at(n - 1, 1, 1));
        assert_equal(element(b, 1, 2), number_at(2, 1, 1));
        assert_ok(bmx_copy(ctx, bmx_triangular(a, BMX_UPPER, BMX_UNIT), square));
        assert_equal(element(b, n - 1, 1), 0);
        assert_equal(element(b, n - 1, n - 1), 1);
        assert_equal(element(b, 1, n - 1), number_at(1, n - 1, 1));
        assert_ok(bmx_fill(ctx, bmx_real(8), bmx_triangular(a, BMX_LOWER, BMX_UNIT)));
        assert_equal(element(a, n - 1, 0), 8);
        assert_equal(element(a, n - 1, n - 1), number_at(n - 1, n - 1, 1));
        assert_ok(bmx_axpby(ctx, bmx_real(2), bmx_t(a), bmx_real(-1), square));
        assert_equal(element(b, 1, n - 1), 16 - number_at(1, n - 1, 1));
        assert_ok(bmx_free(a) | bmx_free(b));
    }
}

/* The block ends within a tile on both sides. */
TEST(a_transposed_block_is_copied_over_nans) {
    const bmx_mat a = numbered(40, 80, 1), b = numbered(75, 39, 0);
    assert_ok(bmx_fill(ctx, bmx_real(NAN), b));
    assert_ok(bmx_copy(ctx, bmx_t(bmx_block(a, 2, 3, 35, 70)), bmx_block(b, 1, 1, 70, 35)));
    for (int64_t i = 0; i < b.rows; i++)
        for (int64_t j = 0; j < b.cols; j++)
            if (i >= 1 && i <= 70 && j >= 1 && j <= 35)
                assert_equal(element(b, i, j), number_at(j + 1, i + 2, 1));
            else
                assert_true(isnan(element(b, i, j)));
    assert_ok(bmx_free(a) | bmx_free(b));
}

TEST(norms_and_copies_follow_the_structure) {
    double band[] = {NAN, 1, -2, 3, -4, 5}, packed[6];
    bmx_mat held, triangle;
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 2, 3, band, 2, &held));
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 6, 1, packed, 6, &triangle));
    const bmx_mat upper = bmx_band(held, BMX_COL_MAJOR, 3, 3, 0, 1);
    assert_equal(norm(BMX_NORM_ONE, upper), 9);
    assert_equal(norm(BMX_NORM_INF, upper), 7);
    assert_equal(norm(BMX_NORM_INF, bmx_symmetric(upper, BMX_UPPER)), 9);
    assert_equal(norm(BMX_NORM_MAX, bmx_triangular(upper, BMX_UPPER, BMX_UNIT)), 4);
    assert_true(isnan(norm(BMX_NORM_MAX, held)));
    assert_ok(
        bmx_copy(ctx, bmx_symmetric(upper, BMX_UPPER),
                 bmx_symmetric(bmx_packed(triangle, BMX_COL_MAJOR, 3, BMX_LOWER), BMX_LOWER)));
    assert_ok(bmx_free(triangle) | bmx_free(held));
    assert_memory_equal(packed, ((double[]){1, -2, 0, 3, -4, 5}), sizeof packed);
}

TEST(a_norm_too_large_for_the_device_is_refused_or_goes_to_the_cpu) {
    const bmx_mat a = numbered(600, 600, 0), result = numbered(1, 1, 0);
    if (is_on_device())
        assert_refused(bmx_norm(ctx, BMX_NORM_MAX, a, result), BMX_ERR_OUT_OF_MEMORY, "bytes");
    assert_equal(norm(BMX_NORM_MAX, bmx_block(a, 9, 9, 50, 50)), 4);
    bmx_ctx *either;
    assert_ok(bmx_open("faulty,cpu", &either));
    assert_ok(bmx_norm(either, BMX_NORM_MAX, a, result));
    assert_equal(element(result, 0, 0), 4);
    assert_ok(bmx_close(either) | bmx_free(a) | bmx_free(result));
}

TEST(a_tiny_element_divides_in_every_routine) {
    const bmx_mat tiny = numbered(1, 1, 0), y = numbered(1, 1, 0);
    assert_ok(bmx_fill(ctx, bmx_real(1e-310), tiny));
    assert_ok(bmx_axpby(ctx, bmx_inv(bmx_at(tiny)), tiny, bmx_real(0), y));
    assert_equal(element(y, 0, 0), 1);
    assert_ok(bmx_free(tiny) | bmx_free(y));
}

static bmx_mat converted(bmx_type type, bmx_mat from) {
    bmx_mat to;
    assert_ok(bmx_new(type, BMX_COL_MAJOR, from.rows, from.cols, &to));
    assert_ok(bmx_convert(ctx, from, to));
    assert_ok(bmx_free(from));
    return to;
}

static void convert(bmx_type from_type, void *from, bmx_type to_type, void *to, int64_t count) {
    bmx_mat x, y;
    assert_ok(bmx_wrap(from_type, BMX_COL_MAJOR, count, 1, from, count, &x));
    assert_ok(bmx_wrap(to_type, BMX_COL_MAJOR, count, 1, to, count, &y));
    assert_ok(bmx_convert(ctx, x, y));
    assert_ok(bmx_free(x) | bmx_free(y));
}

/* Every number, and each point halfway to the next with its two neighbours among the doubles. */
TEST(half_precision_converts_exactly_and_rounds_once) {
    enum { ALL = 1 << 16 };
    static uint16_t halves[ALL], found[ALL];
    static double values[ALL], near[ALL];
    for (bmx_type type = BMX_F16; type <= BMX_BF16; type++) {
        const array a = {.type = type};
        for (int bits = 0; bits < ALL; bits++)
            halves[bits] = (uint16_t)bits;
        convert(type, halves, BMX_F64, values, ALL);
        for (int side = -1; side <= 2; side++) {
            for (int bits = 0; bits < ALL; bits++) {
                const double exact_value = (double)get_number(&a, (char *)halves, bits).re;
                assert_true(values[bits] == exact_value ||
                            (isnan(values[bits]) && isnan(exact_value)));
                const double next = values[(bits + 1) % ALL];
                const double middle =
                    exact_value +
                    (isinf(next) ? exact_value - values[bits - 1] : next - exact_value) / 2;
                near[bits] = side == 2 ? exact_value
                             : side    ? nextafter(middle, middle * (1 + side))
                                       : middle;
            }
            convert(BMX_F64, near, type, found, ALL);
            for (int bits = 0; bits < ALL; bits++)
                if (isnan(near[bits]))
                    assert_true(isnan(get_number(&a, (char *)found, bits).re));
                else
                    assert_int_equal(found[bits], bits + (side == 1 || (side == 0 && bits % 2)));
        }
    }
}

/* In half precision the sum would stop at 2048, or at 256. */
TEST(half_precision_sums_in_single) {
    for (bmx_type type = BMX_F16; type <= BMX_BF16; type++) {
        const bmx_mat wide = numbered(1, 1, 0);
        bmx_mat ones, product;
        assert_ok(bmx_new(type, BMX_COL_MAJOR, 12288, 1, &ones));
        assert_ok(bmx_new(type, BMX_COL_MAJOR, 1, 1, &product));
        assert_ok(bmx_fill(ctx, bmx_real(1), ones));
        assert_ok(bmx_gemm(ctx, bmx_real(1), bmx_t(ones), ones, bmx_real(0), product));
        assert_ok(bmx_convert(ctx, product, wide));
        assert_equal(element(wide, 0, 0), 12288);
        assert_refused(bmx_scal(ctx, bmx_real(2), ones), BMX_ERR_ARGUMENT, "see bmx_convert");
        assert_refused(bmx_gemm(ctx, bmx_real(1), bmx_t(ones), ones, bmx_real(0), wide),
                       BMX_ERR_ARGUMENT, "c is BMX_F64");
        assert_ok(bmx_free(ones) | bmx_free(product) | bmx_free(wide));
    }
}

/* No vendor takes these steps, so our kernel runs, with several threads to a row. */
TEST(long_rows_with_steps_multiply_a_vector) {
    enum { ROWS = 37, COLS = 101 };
    for (bmx_type type = BMX_F32; type <= BMX_CF64; type++)
        for (int64_t row_step = 1; row_step <= 2; row_step++) {
            const bmx_mat a = converted(type, numbered(row_step * ROWS, COLS, 1));
            const bmx_mat x = converted(type, numbered(COLS, 1, 2));
            const bmx_mat y = converted(type, numbered(ROWS, 1, 3));
            assert_ok(bmx_gemv(ctx, bmx_real(2), bmx_every(a, row_step, -1), x, bmx_real(3), y));
            const bmx_mat found = converted(BMX_CF64, y);
            void *pairs;
            assert_ok(bmx_host(found, BMX_READ, &pairs));
            for (int64_t i = 0; i < ROWS; i++) {
                double sum = 3 * number_at(i, 0, 3);
                for (int64_t j = 0; j < COLS; j++)
                    sum += 2 * number_at(row_step * i, COLS - 1 - j, 1) * number_at(j, 0, 2);
                assert_equal(((double *)pairs)[2 * i], sum);
                assert_equal(((double *)pairs)[2 * i + 1], 0);
            }
            assert_ok(bmx_free(a) | bmx_free(x) | bmx_free(found));
        }
}

enum { MIRRORED = 141 };

static double complex stored_entry(int64_t i, int64_t j) {
    return number_at(i, j, 1) + number_at(i, j, 2) * I;
}

/* y = A conj(x). `stored` is overwritten with the triangle. */
static void check_mirrored_product(bmx_mat stored, bmx_uplo uplo, bool is_hermitian) {
    static double complex whole[MIRRORED][MIRRORED];
    double complex vectors[2][MIRRORED];
    for (int64_t i = 0; i < MIRRORED; i++) {
        vectors[0][i] = stored_entry(i, MIRRORED);
        for (int64_t j = i; j < MIRRORED; j++) {
            whole[i][j] = is_hermitian && i == j ? number_at(i, i, 1) : stored_entry(i, j);
            whole[j][i] = is_hermitian ? conj(whole[i][j]) : whole[i][j];
        }
    }
    bmx_mat given, both;
    assert_ok(bmx_wrap(BMX_CF64, BMX_ROW_MAJOR, MIRRORED, MIRRORED, whole, MIRRORED, &given));
    assert_ok(bmx_wrap(BMX_CF64, BMX_COL_MAJOR, MIRRORED, 2, vectors, MIRRORED, &both));
    __typeof__(bmx_symmetric) *mirrored = is_hermitian ? bmx_hermitian : bmx_symmetric;
    assert_ok(bmx_copy(ctx, mirrored(given, uplo), mirrored(stored, uplo)));
    assert_ok(bmx_gemv(ctx, bmx_real(1), mirrored(stored, uplo), bmx_conj(bmx_col(both, 0)),
                       bmx_real(0), bmx_col(both, 1)));
    assert_ok(bmx_free(given) | bmx_free(both));
    for (int64_t i = 0; i < MIRRORED; i++) {
        double complex sum = 0;
        for (int64_t j = 0; j < MIRRORED; j++)
            sum += whole[i][j] * conj(vectors[0][j]);
        assert_true(vectors[1][i] == sum);
    }
}

/* BLAS has no steps between rows, and no complex spmv, so every device takes the kernel that a GPU
 * has for hemv and hpmv. */
TEST(long_mirrored_rows_multiply_a_vector) {
    for (bmx_uplo uplo = BMX_UPPER; uplo <= BMX_LOWER; uplo++) {
        bmx_mat square, line;
        assert_ok(bmx_new(BMX_CF64, BMX_COL_MAJOR, MIRRORED, MIRRORED, &square));
        check_mirrored_product(bmx_every(square, -1, -1), uplo, true);
        assert_ok(bmx_free(square));
        assert_ok(bmx_new(BMX_CF64, BMX_COL_MAJOR, MIRRORED * (MIRRORED + 1) / 2, 1, &line));
        check_mirrored_product(bmx_packed(line, BMX_COL_MAJOR, MIRRORED, uplo), uplo, false);
        assert_ok(bmx_free(line));
    }
}

/* Side by side in one Mat; the larger count is streamed through a device. */
TEST(a_batch_may_interleave_with_its_inputs) {
    for (int64_t count = 3; count <= 300; count *= 100) {
        const bmx_mat all = numbered(4 * count, 120, 1), shared = numbered(120, 120, 2);
        const bmx_mat x = bmx_batch(bmx_block(all, 0, 0, 2, 120), count, 4);
        const bmx_mat y = bmx_batch(bmx_block(all, 2, 0, 2, 120), count, 4);
        assert_ok(bmx_gemm(ctx, bmx_real(1), x, bmx_batch(shared, count, 0), bmx_real(0), y));
        double sum = 0;
        for (int k = 0; k < 120; k++)
            sum += number_at(4 * count - 3, k, 1) * number_at(k, 5, 2);
        assert_equal(element(all, 4 * count - 1, 5), sum);
        assert_equal(element(all, 4 * count - 3, 5), number_at(4 * count - 3, 5, 1));
        assert_ok(bmx_free(all) | bmx_free(shared));
    }
}

TEST(bad_batches_are_refused) {
    double padded[12] = {0};
    const bmx_mat a = numbered(2, 8, 0), c = numbered(2, 8, 1);
    const bmx_mat first = bmx_block(a, 0, 0, 2, 2), out = bmx_block(c, 0, 0, 2, 2);
    const bmx_scalar one = bmx_real(1);
    bmx_mat wrapped;
    void *data;
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 2, 3, padded, 4, &wrapped));
    assert_refused(bmx_gemm(ctx, one, first, first, one, bmx_batch(out, 5, 4)), BMX_ERR_ARGUMENT,
                   "c is a batch of 5 with stride 4, which leaves its 2 x 8 Mat");
    assert_refused(
        bmx_gemv(ctx, one, first, bmx_col(a, 0), one, bmx_batch(bmx_col(wrapped, 0), 2, 2)),
        BMX_ERR_ARGUMENT, "leaves its");
    assert_refused(bmx_gemm(ctx, one, first, first, one, bmx_batch(out, 2, 0)), BMX_ERR_ARGUMENT,
                   "members overlap");
    assert_refused(bmx_gemm(ctx, one, first, first, one, bmx_batch(out, 2, 3)), BMX_ERR_ARGUMENT,
                   "members overlap");
    assert_refused(bmx_gemm(ctx, one, bmx_batch(first, 3, 4), first, one, bmx_batch(out, 2, 4)),
                   BMX_ERR_ARGUMENT, "a is a batch of 3, but c of 2");
    assert_refused(bmx_gemm(ctx, one, bmx_block(c, 0, 6, 2, 2), first, one, bmx_batch(out, 4, 4)),
                   BMX_ERR_ARGUMENT, "overlaps a");
    assert_refused(bmx_gemm(ctx, one, first, first, one, bmx_batch(out, 2, -4)), BMX_ERR_ARGUMENT,
                   "bmx_batch(2 x 2 Mat, 2, -4)");
    assert_refused(bmx_scal(ctx, one, bmx_batch(out, 2, 4)), BMX_ERR_ARGUMENT, "does not take");
    assert_refused(bmx_scal(ctx, bmx_at(bmx_batch(bmx_block(a, 0, 0, 1, 1), 2, 1)), c),
                   BMX_ERR_ARGUMENT, "alpha is a batch");
    assert_refused(bmx_host(bmx_batch(out, 2, 4), BMX_READ, &data), BMX_ERR_ARGUMENT, "is a batch");
    assert_ok(bmx_gemm(ctx, one, first, first, one, bmx_batch(out, 0, 4)));
    assert_equal(element(c, 0, 0), number_at(0, 0, 1));
    assert_ok(bmx_free(a) | bmx_free(c) | bmx_free(wrapped));
}

/* Each bit of `form` picks one of two values for a size, a transpose, an alignment or the like. */
static void check_small_product(int form) {
    const int64_t m = 32 << (form & 1), n = 32 << (form >> 1 & 1), k = 32 << (form >> 2 & 1);
    const int64_t shapes[3][2] = {{m, k}, {k, n}, {m, n}};
    const int keeps_c = form >> 3 & 1;
    bmx_mat wholes[3], views[3];
    int64_t tops[3];
    bool turns[3];
    for (int at = 0; at < 3; at++) {
        const int bits = form >> (5 + 3 * at);
        const bmx_mat numbers = numbered(bits & 1 ? 67 : 72, 64, at);
        assert_ok(
            bmx_new(form & 16 ? BMX_F32 : BMX_F64, BMX_COL_MAJOR, numbers.rows, 64, &wholes[at]));
        assert_ok(bmx_convert(ctx, numbers, wholes[at]) | bmx_free(numbers));
        tops[at] = bits >> 1 & 1;
        turns[at] = bits & 4;
        views[at] =
            bmx_block(wholes[at], tops[at], 0, shapes[at][turns[at]], shapes[at][!turns[at]]);
        views[at] = turns[at] ? bmx_t(views[at]) : views[at];
    }
    assert_ok(keeps_c ? BMX_OK : bmx_fill(ctx, bmx_real(NAN), views[2]));
    assert_ok(bmx_gemm(ctx, bmx_real(3), views[0], views[1], bmx_real(2 * keeps_c), views[2]));
    const bmx_mat found = numbered(m, n, 0);
    double *elements;
    assert_ok(bmx_convert(ctx, views[2], found) | bmx_host(found, BMX_READ, (void **)&elements));
#define GIVEN(at, i, j) number_at(tops[at] + (turns[at] ? (j) : (i)), turns[at] ? (i) : (j), at)
    for (int64_t at = 0; at < m * n; at++) {
        double wanted = 2 * keeps_c * GIVEN(2, at % m, at / m);
        for (int64_t term = 0; term < k; term++)
            wanted += 3 * GIVEN(0, at % m, term) * GIVEN(1, term, at / m);
        assert_equal(elements[at], wanted);
    }
    assert_ok(bmx_free(found) | bmx_free(wholes[0]) | bmx_free(wholes[1]) | bmx_free(wholes[2]));
}

/* cuda keeps its choice of kernel for the latest shapes. */
TEST(small_products_that_differ_in_one_respect) {
    enum { BITS = 14, ALL = (1 << BITS) - 1 };
    for (int form = 0; form <= ALL; form += ALL / 3)
        for (int bit = 0; bit < BITS; bit++) {
            check_small_product(form);
            check_small_product(form ^ 1 << bit);
        }
}

/* The first taus are on the host before the device's memory runs short. No tau is above 2. */
TEST(streamed_results_survive_the_eviction_of_their_old_replica) {
    enum { ROWS = 900, COLS = 400 };
    const bmx_mat a = numbered(ROWS, COLS, 1), taus = numbered(COLS, 1, 0);
    assert_ok(bmx_fill(ctx, bmx_real(7), taus));
    assert_ok(bmx_geqrf(ctx, a, taus));
    for (int i = 0; i < COLS; i++)
        assert_true(element(taus, i, 0) <= 2);
    assert_ok(bmx_free(a) | bmx_free(taus));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streamed_results_survive_the_eviction_of_their_old_replica),
        cmocka_unit_test(identity_and_triangles_at_any_size),
        cmocka_unit_test(a_transposed_block_is_copied_over_nans),
        cmocka_unit_test(norms_and_copies_follow_the_structure),
        cmocka_unit_test(a_norm_too_large_for_the_device_is_refused_or_goes_to_the_cpu),
        cmocka_unit_test(a_tiny_element_divides_in_every_routine),
        cmocka_unit_test(half_precision_converts_exactly_and_rounds_once),
        cmocka_unit_test(half_precision_sums_in_single),
        cmocka_unit_test(long_rows_with_steps_multiply_a_vector),
        cmocka_unit_test(long_mirrored_rows_multiply_a_vector),
        cmocka_unit_test(a_batch_may_interleave_with_its_inputs),
        cmocka_unit_test(bad_batches_are_refused),
        cmocka_unit_test(small_products_that_differ_in_one_respect),
    };
    setenv("BLASMUX_DEVICE_MEMORY", "1M", 1);
    return RUN_ON_BACKEND(tests);
}
