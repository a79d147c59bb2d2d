/* Emulation through the native API. A product with the identity shows it: the parts hold 23 bits of
 * an element's 24, so some change in their last place. */
#include "support.h"

#include <float.h>
#include <stdlib.h>

enum { CAP = 4 << 20 };

typedef struct {
    bmx_mat a, identity, c;
} product;

static product product_of(int64_t n) {
    product p;
    void *data;
    assert_ok(bmx_new(BMX_F32, BMX_COL_MAJOR, n, n, &p.a));
    assert_ok(bmx_new(BMX_F32, BMX_COL_MAJOR, n, n, &p.identity));
    assert_ok(bmx_new(BMX_F32, BMX_COL_MAJOR, n, n, &p.c));
    assert_ok(bmx_host(p.a, BMX_WRITE, &data));
    for (int64_t at = 0; at < n * n; at++)
        ((float *)data)[at] = (float)(2 + sin((double)at));
    assert_ok(bmx_identity(ctx, p.identity));
    return p;
}

static void multiply(product p) {
    assert_ok(bmx_gemm(ctx, bmx_real(1), p.a, p.identity, bmx_real(0), p.c));
}

static bool was_emulated(product p) {
    void *given, *found;
    int64_t changed = 0;
    assert_ok(bmx_host(p.a, BMX_READ, &given));
    assert_ok(bmx_host(p.c, BMX_READ, &found));
    for (int64_t at = 0; at < p.a.rows * p.a.cols; at++) {
        assert_near(((float *)found)[at], ((float *)given)[at], FLT_EPSILON);
        changed += ((float *)found)[at] != ((float *)given)[at];
    }
    return changed > 0;
}

static void free_product(product p) {
    assert_ok(bmx_free(p.a));
    assert_ok(bmx_free(p.identity));
    assert_ok(bmx_free(p.c));
}

TEST(a_context_emulates_only_what_it_is_told_to) {
    static const struct {
        const char *precisions;
        bool emulates;
    } cases[] = {{"f32", true},      {"none", false}, {" F64 , f32\n", true}, {"f64", false},
                 {"f64 f32,", true}, {"", false},     {"f32", true},          {NULL, false}};
    const product p = product_of(40);
    multiply(p);
    assert_false(was_emulated(p));
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        assert_ok(bmx_set_emulation(ctx, cases[at].precisions));
        multiply(p);
        assert_int_equal(was_emulated(p), cases[at].emulates);
    }
    free_product(p);
}

TEST(a_bad_list_changes_nothing) {
    const product p = product_of(40);
    assert_ok(bmx_set_emulation(ctx, "f32"));
    assert_refused(bmx_set_emulation(ctx, "f64,f16"), BMX_ERR_ARGUMENT, "\"f16\" is no precision");
    assert_refused(bmx_set_emulation(NULL, "f32"), BMX_ERR_ARGUMENT, "ctx is NULL");
    multiply(p);
    assert_true(was_emulated(p));
    free_product(p);
}

TEST(a_queue_forgets_its_last_holder) {
    const product p = product_of(40);
    for (int round = 0; round < 2; round++) {
        bmx_ctx *other;
        assert_ok(bmx_open(NULL, &other));
        if (round == 0)
            assert_ok(bmx_set_emulation(other, "f32"));
        assert_ok(bmx_gemm(other, bmx_real(1), p.a, p.identity, bmx_real(0), p.c));
        assert_ok(bmx_close(other));
        assert_int_equal(was_emulated(p), round == 0);
    }
    free_product(p);
}

TEST(a_short_side_gets_the_plain_product) {
    const product p = product_of(5);
    assert_ok(bmx_set_emulation(ctx, "f32"));
    multiply(p);
    assert_false(was_emulated(p));
    free_product(p);
}

TEST(the_guard_does_not_wait) {
    const product p = product_of(70);
    faulty_controls *faulty = faulty_device();
    assert_ok(bmx_set_emulation(ctx, "f32"));
    multiply(p);
    const int64_t waits = bmx_count(BMX_WAITS), downloaded = bmx_count(BMX_BYTES_DOWNLOADED);
    const int64_t allocations = bmx_count(BMX_ALLOCATIONS);
    if (faulty)
        faulty->is_held = true;
    for (int round = 0; round < 5; round++)
        multiply(p);
    if (faulty) {
        faulty->is_held = false;
        assert_int_equal(faulty->forced_waits, 0);
    }
    assert_int_equal(bmx_count(BMX_WAITS), waits);
    assert_int_equal(bmx_count(BMX_BYTES_DOWNLOADED), downloaded);
    assert_int_equal(bmx_count(BMX_ALLOCATIONS), allocations);
    assert_true(was_emulated(p));
    free_product(p);
}

/* The Mats take 2.4 MB, and the whole product's workspace would take 3.3. */
TEST(halves_keep_the_workspace_within_the_cap) {
    const product p = product_of(448);
    assert_ok(bmx_set_emulation(ctx, "f32"));
    const int64_t downloaded = bmx_count(BMX_BYTES_DOWNLOADED);
    multiply(p);
    assert_int_equal(bmx_count(BMX_BYTES_DOWNLOADED), downloaded);
    assert_true(was_emulated(p));
    assert_true(bmx_count(BMX_DEVICE_BYTES_PEAK) <= CAP);
    free_product(p);
}

/* Until its last launch, an emulated product has not touched C. */
TEST(a_failed_launch_leaves_the_output) {
    faulty_controls *faulty = faulty_device();
    const product p = product_of(40);
    int failures = 0;
    assert_ok(bmx_set_emulation(ctx, "f32"));
    for (;; failures++) {
        assert_ok(bmx_copy(ctx, p.a, p.c));
        faulty->fail_at[LAUNCH] = failures + 1;
        const bmx_status status = bmx_gemm(ctx, bmx_real(1), p.a, p.identity, bmx_real(0), p.c);
        faulty->fail_at[LAUNCH] = 0;
        assert_int_equal(was_emulated(p), status == BMX_OK);
        if (status == BMX_OK)
            break;
    }
    assert_true(failures >= 5);
    free_product(p);
}

static bmx_mat ones(bmx_layout layout, int64_t rows, int64_t cols) {
    bmx_mat mat;
    assert_ok(bmx_new(BMX_F32, layout, rows, cols, &mat));
    assert_ok(bmx_fill(ctx, bmx_real(1), mat));
    return mat;
}

/* The Mats nearly fill the cap. The plain product of a reversed view needs a copy of it. */
TEST(a_later_half_that_finds_no_room_loses_no_output) {
    enum { M = 514, N = 600, K = 600 };
    const product p = {ones(BMX_ROW_MAJOR, M, K), ones(BMX_ROW_MAJOR, K, N),
                       ones(BMX_COL_MAJOR, M, N)};
    void *found;
    assert_ok(bmx_set_emulation(ctx, "f32"));
    assert_ok(bmx_gemm(ctx, bmx_real(1), p.a, bmx_every(p.identity, -1, 1), bmx_real(1), p.c));
    assert_ok(bmx_host(p.c, BMX_READ, &found));
    for (int at = 0; at < M * N; at++)
        assert_true(((float *)found)[at] == K + 1);
    free_product(p);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_emulates_only_what_it_is_told_to),
        cmocka_unit_test(a_bad_list_changes_nothing),
        cmocka_unit_test(a_queue_forgets_its_last_holder),
        cmocka_unit_test(a_short_side_gets_the_plain_product),
        cmocka_unit_test(the_guard_does_not_wait),
        cmocka_unit_test(halves_keep_the_workspace_within_the_cap),
        cmocka_unit_test(a_later_half_that_finds_no_room_loses_no_output),
    };
    const struct CMUnitTest on_faulty[] = {cmocka_unit_test(a_failed_launch_leaves_the_output)};
    return argc > 1 && strcmp(argv[1], "faults") == 0 ? RUN_ON_BACKEND(on_faulty)
                                                      : RUN_ON_BACKEND(tests);
}
