/* What the shared suite's small matrices leave out. Runs with BLASMUX_DEVICE_MEMORY=48M, so that a
 * device takes a large product in several stretches. */
#include "base/numbers.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    int64_t count, *row, *col;
    double *value;
} listing;

static void add(listing *l, int64_t row, int64_t col, double value) {
    enum { ROOM = 1 << 20 };
    if (!l->row)
        *l = (listing){0, malloc(sizeof(int64_t[ROOM])), malloc(sizeof(int64_t[ROOM])),
                       malloc(sizeof(double[ROOM]))};
    assert_true(l->count < ROOM);
    l->row[l->count] = row;
    l->col[l->count] = col;
    l->value[l->count++] = value;
}

static bmx_mat vector_of(bmx_type type, int64_t length, void *data) {
    bmx_mat mat;
    assert_ok(bmx_wrap(type, BMX_COL_MAJOR, length, 1, data, length, &mat));
    return mat;
}

static bmx_csr *build(listing l, int64_t rows, int64_t cols, bmx_type index_type) {
    for (int64_t at = 0; index_type == BMX_I32 && at < l.count; at++) {
        memmove((int32_t *)l.row + at, l.row + at, sizeof(int32_t));
        memmove((int32_t *)l.col + at, l.col + at, sizeof(int32_t));
    }
    const bmx_mat i = vector_of(index_type, l.count, l.row),
                  j = vector_of(index_type, l.count, l.col),
                  v = vector_of(BMX_F64, l.count, l.value);
    bmx_csr *a;
    assert_ok(bmx_csr_from_triplets(rows, cols, 0, i, j, v, &a));
    assert_ok(bmx_free(i) | bmx_free(j) | bmx_free(v));
    free(l.row);
    free(l.col);
    free(l.value);
    return a;
}

static const void *host_of(bmx_mat mat) {
    void *data;
    assert_ok(bmx_host(mat, BMX_READ, &data));
    return data;
}

static void assert_same(const bmx_csr *found, const bmx_csr *expected) {
    const bmx_csr_parts f = bmx_csr_parts_of(found), e = bmx_csr_parts_of(expected);
    assert_int_equal(f.rows, e.rows);
    assert_int_equal(f.cols, e.cols);
    assert_int_equal(f.entries, e.entries);
    assert_memory_equal(host_of(f.offsets), host_of(e.offsets),
                        (size_t)(e.rows + 1) * e.offsets.element_size);
    assert_memory_equal(host_of(f.columns), host_of(e.columns),
                        (size_t)e.entries * e.columns.element_size);
    const double *values = host_of(f.values), *wanted = host_of(e.values);
    for (int64_t at = 0; at < e.entries; at++)
        assert_equal(values[at], wanted[at]);
}

/* Powers of two, with one full row, and every fifth row empty. */
enum { N = 40000, LONG_ROW = 12 };

static int64_t row_length(int64_t row) {
    return row == LONG_ROW ? N : row % 5 == 0 ? 0 : 4;
}

static int64_t column_in(int64_t row, int64_t at) {
    return row == LONG_ROW ? at : LONG_ROW + 1 + (row + at * at * 3) % (N - LONG_ROW - 1);
}

static double value_in(int64_t row, int64_t at) {
    return ldexp((row + at) % 3 ? 1 : -1, (int)((row * at) % 4));
}

static bmx_csr *skewed(bmx_type index_type, bool is_transposed) {
    listing l = {0};
    for (int64_t row = 0; row < N; row++)
        for (int64_t at = 0; at < row_length(row); at++)
            add(&l, is_transposed ? column_in(row, at) : row,
                is_transposed ? row : column_in(row, at), value_in(row, at));
    return build(l, N, N, index_type);
}

TEST(a_square_of_powers_of_two_is_exact) {
    for (bmx_type index_type = BMX_I32; index_type <= BMX_I64; index_type++) {
        listing products = {0};
        for (int64_t row = 0; row < N; row++)
            for (int64_t at = 0; at < row_length(row); at++)
                for (int64_t k = column_in(row, at), other = 0; other < row_length(k); other++)
                    add(&products, row, column_in(k, other),
                        value_in(row, at) * value_in(k, other));
        bmx_csr *a = skewed(index_type, false), *expected = build(products, N, N, index_type),
                *square;
        assert_ok(bmx_spgemm(ctx, a, a, &square));
        assert_same(square, expected);
        const bmx_csr_parts p = bmx_csr_parts_of(square);
        int64_t cancelled = 0;
        for (const double *value = host_of(p.values), *end = value + p.entries; value < end;
             value++)
            cancelled += *value == 0;
        assert_true(cancelled > 0);
        assert_ok(bmx_csr_free(a) | bmx_csr_free(expected) | bmx_csr_free(square));
    }
}

TEST(a_large_transpose_is_exact) {
    bmx_csr *a = skewed(BMX_I32, false), *expected = skewed(BMX_I32, true), *transpose;
    assert_ok(bmx_csr_transpose(ctx, BMX_TRANS, a, &transpose));
    assert_same(transpose, expected);
    assert_ok(bmx_csr_free(a) | bmx_csr_free(expected) | bmx_csr_free(transpose));
}

static void check_product(bmx_mat y, double scale) {
    const double *found = host_of(y);
    for (int64_t place = 0; place < N * y.cols; place++) {
        const int64_t row = place % N;
        double sum = 0;
        for (int64_t at = 0; at < row_length(row); at++)
            sum += value_in(row, at) * number_at(column_in(row, at), place / N, 1);
        assert_equal(found[place], scale * sum);
    }
}

TEST(products_cope_with_a_long_row_and_follow_changed_values) {
    bmx_csr *a = skewed(BMX_I32, false), *t = skewed(BMX_I64, true);
    const bmx_mat x = numbered(N, 3, 1), y = numbered(N, 3, 2);
    for (int scale = 1; scale <= 2; scale++) {
        assert_ok(bmx_spmm(ctx, BMX_NO_TRANS, bmx_real(1), a, x, bmx_real(0), y));
        check_product(y, scale);
        assert_ok(bmx_spmm(ctx, BMX_TRANS, bmx_real(2), t, x, bmx_real(1), y));
        check_product(y, 3 * scale);
        assert_ok(
            bmx_spmv(ctx, BMX_NO_TRANS, bmx_real(1), a, bmx_col(x, 0), bmx_real(0), bmx_col(y, 0)));
        check_product(bmx_col(y, 0), scale);
        assert_ok(bmx_scal(ctx, bmx_real(2), bmx_csr_parts_of(a).values));
        assert_ok(bmx_scal(ctx, bmx_real(2), bmx_csr_parts_of(t).values));
    }
    const int64_t uploaded = bmx_count(BMX_BYTES_UPLOADED), waits = bmx_count(BMX_WAITS);
    const double factor = element(y, 1, 0);
    assert_ok(bmx_spmm(ctx, BMX_TRANS, bmx_at(bmx_block(y, 1, 0, 1, 1)), t, x, bmx_real(0), y));
    assert_int_equal(bmx_count(BMX_BYTES_UPLOADED), uploaded);
    assert_in_range(bmx_count(BMX_WAITS) - waits, 0, 1);
    assert_true(factor != 0);
    check_product(y, 4 * factor);
    assert_ok(bmx_csr_free(a) | bmx_csr_free(t) | bmx_free(x) | bmx_free(y));
}

TEST(a_products_memory_follows_its_entries_not_its_shape) {
    enum { LENGTH = 300000 };
    const int64_t wide = INT64_C(1) << 40;
    listing lists[5] = {{0}};
    for (int64_t at = 0; at < LENGTH; at++) {
        add(&lists[0], at, 0, 1);
        add(&lists[1], 0, at, 2);
    }
    add(&lists[2], 0, wide - 1, 3);
    add(&lists[3], 1, 0, 2);
    add(&lists[4], 1, wide - 1, 6);
    bmx_csr *all[] = {build(lists[0], LENGTH, 1, BMX_I32),
                      build(lists[1], 1, LENGTH, BMX_I32),
                      build(lists[2], 1, wide, BMX_I64),
                      build(lists[3], 2, 1, BMX_I32),
                      build(lists[4], 2, wide, BMX_I64),
                      NULL,
                      NULL};
    assert_refused(bmx_spgemm(ctx, all[0], all[1], &all[5]), BMX_ERR_OUT_OF_MEMORY,
                   "at least 90000000000 entries and needs at least 1080001200004 bytes");
    assert_null(all[5]);
    assert_ok(bmx_spgemm(ctx, all[1], all[0], &all[5]));
    assert_equal(element(bmx_csr_parts_of(all[5]).values, 0, 0), 2 * LENGTH);
    assert_ok(bmx_spgemm(ctx, all[3], all[2], &all[6]));
    assert_same(all[6], all[4]);
    for (int at = 0; at <= 6; at++)
        assert_ok(bmx_csr_free(all[at]));
}

static bmx_status wrap_arrays(int64_t base, int32_t offsets[3], int32_t columns[3]) {
    const bmx_mat arrays[] = {vector_of(BMX_I32, 3, offsets), vector_of(BMX_I32, 3, columns),
                              numbered(3, 1, 0)};
    bmx_csr *a;
    void *data;
    const bmx_status status = bmx_csr_wrap(2, 4, base, arrays[0], arrays[1], arrays[2], &a);
    if (status == BMX_OK) {
        assert_ptr_equal(host_of(bmx_csr_parts_of(a).columns), columns);
        assert_refused(bmx_host(arrays[1], BMX_WRITE, &data), BMX_ERR_ARGUMENT,
                       "indices of a sparse matrix");
        assert_ok(bmx_csr_free(a));
        assert_ok(bmx_host(arrays[1], BMX_WRITE, &data));
    }
    assert_ok(bmx_free(arrays[0]) | bmx_free(arrays[1]) | bmx_free(arrays[2]));
    return status;
}

#define INTS(...) ((int32_t[]){__VA_ARGS__})

TEST(invalid_arrays_are_refused_with_their_row) {
    assert_ok(wrap_arrays(1, INTS(1, 2, 4), INTS(4, 1, 2)));
    assert_refused(wrap_arrays(0, INTS(1, 2, 4), INTS(3, 1, 2)), BMX_ERR_ARGUMENT,
                   "row 0 starts at offset 1");
    assert_refused(wrap_arrays(0, INTS(0, 2, 1), INTS(0, 1, 2)), BMX_ERR_ARGUMENT,
                   "row 1 runs from offset 2 to 1");
    assert_refused(wrap_arrays(0, INTS(0, 9, 3), INTS(0, 1, 2)), BMX_ERR_ARGUMENT,
                   "row 0 runs from offset 0 to 9");
    assert_refused(wrap_arrays(0, INTS(0, 1, 2), INTS(0, 1, 2)), BMX_ERR_ARGUMENT,
                   "row, 1, ends after 2 entries");
    assert_refused(wrap_arrays(0, INTS(0, 1, 3), INTS(0, 1, 4)), BMX_ERR_ARGUMENT,
                   "row 1 has column 4");
    assert_refused(wrap_arrays(1, INTS(1, 2, 4), INTS(0, 1, 2)), BMX_ERR_ARGUMENT,
                   "row 1 has column 0");
    assert_refused(wrap_arrays(0, INTS(0, 1, 3), INTS(0, 2, 2)), BMX_ERR_ARGUMENT,
                   "row 1 has column 2 after 2");
    assert_refused(wrap_arrays(2, INTS(2, 3, 5), INTS(2, 2, 3)), BMX_ERR_ARGUMENT, "base is 2");
}

TEST(bad_calls_are_refused) {
    const bmx_mat rows = vector_of(BMX_I32, 2, INTS(0, 2)), x = numbered(2, 1, 0),
                  y = numbered(3, 1, 0);
    const bmx_scalar one = bmx_real(1);
    bmx_csr *a, *made;
    assert_refused(bmx_csr_from_triplets(3, 2, 0, rows, rows, x, &a), BMX_ERR_ARGUMENT,
                   "triplet 1 is in row 2 and column 2");
    assert_refused(bmx_csr_from_triplets(3, 3, 0, rows, rows, y, &a), BMX_ERR_ARGUMENT,
                   "and 3 values");
    assert_ok(bmx_csr_from_triplets(3, 4, 0, rows, rows, x, &a));
    assert_refused(bmx_spmv(ctx, BMX_NO_TRANS, one, a, x, one, y), BMX_ERR_ARGUMENT,
                   "x has 2 elements, but must have 4");
    assert_refused(bmx_spmv(ctx, 0, one, a, x, one, y), BMX_ERR_ARGUMENT, "trans is 0");
    assert_refused(bmx_spmv(ctx, BMX_TRANS, one, NULL, x, one, y), BMX_ERR_ARGUMENT, "a is NULL");
    assert_refused(bmx_spgemm(ctx, a, a, &made), BMX_ERR_ARGUMENT, "a's columns must be b's rows");
    assert_refused(bmx_csr_transpose(NULL, BMX_TRANS, a, &made), BMX_ERR_ARGUMENT, "ctx is NULL");
    assert_refused(bmx_csr_from_dense(ctx, x, BMX_F32, 0, &made), BMX_ERR_ARGUMENT,
                   "index_type is 1");
    assert_ok(bmx_csr_free(a) | bmx_free(rows) | bmx_free(x) | bmx_free(y));
}

TEST(what_is_saved_loads_as_either_kind) {
    char path[] = "/tmp/blasmux-test-XXXXXX.gz";
    const bmx_mat dense = numbered(6, 6, 1);
    bmx_csr *a, *again;
    bmx_mat loaded;
    close(mkstemps(path, 3));
    assert_ok(bmx_scal(ctx, bmx_real(1.0 / 3), dense));
    assert_ok(bmx_csr_from_dense(ctx, dense, BMX_I32, 0, &a));
    for (int is_dense = 0; is_dense < 2; is_dense++) {
        assert_ok(is_dense ? bmx_market_save(path, dense, 0) : bmx_market_save_csr(path, a, 0));
        assert_refused(bmx_market_save_csr(path, a, BMX_FILE_SYMMETRIC), BMX_ERR_ARGUMENT,
                       "element (0, 2)");
        assert_ok(bmx_market_load_csr(path, 0, 0, &again) | bmx_market_load(path, 0, &loaded));
        assert_same(again, a);
        assert_memory_equal(host_of(loaded), host_of(dense), sizeof(double[36]));
        assert_ok(bmx_csr_free(again) | bmx_free(loaded));
    }
    unlink(path);
    assert_refused(bmx_market_load_csr(path, 0, 0, &again), BMX_ERR_FILE, path);
    assert_ok(bmx_csr_free(a) | bmx_free(dense));
}

static void sweep_faults(faulty_controls *controls, fault_kind kind, bmx_mat dense,
                         const bmx_csr *expected) {
    for (int64_t turn = 1, faults = -1; faults != controls->faults; turn++) {
        const bmx_mat y = numbered(dense.rows, 1, 0);
        bmx_csr *a = NULL, *square = NULL;
        faults = controls->faults;
        controls->fail_at[kind] = turn;
        const bool is_done = bmx_csr_from_dense(ctx, dense, BMX_I32, 0, &a) == BMX_OK &&
                             bmx_spgemm(ctx, a, a, &square) == BMX_OK &&
                             bmx_spmv(ctx, BMX_TRANS, bmx_real(1), square, bmx_col(dense, 0),
                                      bmx_real(0), y) == BMX_OK;
        controls->fail_at[kind] = 0;
        assert_true(is_done || (kind != ALLOCATION && faults != controls->faults));
        if (square) {
            assert_same(square, expected);
            assert_ok(
                bmx_spmv(ctx, BMX_TRANS, bmx_real(1), square, bmx_col(dense, 0), bmx_real(0), y));
            const double found = element(y, 3, 0);
            assert_ok(
                bmx_spmv(ctx, BMX_TRANS, bmx_real(1), expected, bmx_col(dense, 0), bmx_real(0), y));
            assert_equal(found, element(y, 3, 0));
        }
        assert_ok(bmx_csr_free(a) | bmx_csr_free(square) | bmx_free(y));
    }
}

/* Fills the device until it has evicted one array that only it held. The Mats are left there. */
static void crowd_out_one_array(void) {
    const int64_t downloaded = bmx_count(BMX_BYTES_DOWNLOADED);
    while (bmx_count(BMX_BYTES_DOWNLOADED) == downloaded) {
        bmx_mat filler;
        assert_ok(bmx_new(BMX_F64, BMX_COL_MAJOR, 1024, 1, &filler));
        assert_ok(bmx_fill(ctx, bmx_real(1), filler));
    }
}

TEST(each_fault_gives_an_error_or_the_right_result) {
    faulty_controls *controls = faulty_device();
    const bmx_mat dense = numbered(40, 40, 1);
    bmx_csr *a, *expected;
    assert_ok(bmx_csr_from_dense(ctx, dense, BMX_I32, 0, &a));
    assert_ok(bmx_spgemm(ctx, a, a, &expected));
    for (fault_kind kind = ALLOCATION; kind < FAULT_KINDS; kind++)
        sweep_faults(controls, kind, dense, expected);
    assert_true(controls->faults > 30);
    assert_ok(bmx_csr_free(a) | bmx_csr_free(expected) | bmx_free(dense));
    /* What a lost device derived from a matrix is derived again, even if a part was saved. */
    const bmx_mat x = numbered(N, 1, 1), y = numbered(N, 1, 0), z = numbered(N, 1, 0);
    bmx_csr *kept = skewed(BMX_I32, true);
    bmx_ctx *host;
    assert_ok(bmx_spmv(ctx, BMX_TRANS, bmx_real(1), kept, x, bmx_real(0), y));
    assert_ok(bmx_host(y, BMX_READ, &(void *){NULL}));
    crowd_out_one_array();
    controls->loses_device = true;
    controls->fail_at[LAUNCH] = 1;
    assert_int_equal(bmx_scal(ctx, bmx_real(2), y), BMX_ERR_DEVICE_LOST);
    assert_int_equal(bmx_wait(ctx), BMX_ERR_DEVICE_LOST);
    assert_ok(bmx_open("cpu", &host));
    assert_ok(bmx_spmv(host, BMX_TRANS, bmx_real(1), kept, x, bmx_real(0), z));
    check_product(z, 1);
    assert_ok(bmx_close(host) | bmx_csr_free(kept) | bmx_free(x) | bmx_free(y) | bmx_free(z));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_square_of_powers_of_two_is_exact),
        cmocka_unit_test(a_large_transpose_is_exact),
        cmocka_unit_test(products_cope_with_a_long_row_and_follow_changed_values),
        cmocka_unit_test(a_products_memory_follows_its_entries_not_its_shape),
        cmocka_unit_test(invalid_arrays_are_refused_with_their_row),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(what_is_saved_loads_as_either_kind),
        cmocka_unit_test(each_fault_gives_an_error_or_the_right_result),
    };
    setenv("BLASMUX_DEVICE_MEMORY", "48M", 1);
    open_backend();
    /* Only the faulty backend has faults for the last. */
    return _cmocka_run_group_tests("tests", tests, COUNT_OF(tests) - !faulty_device(), NULL,
                                   close_backend);
}
