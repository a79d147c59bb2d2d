/* Fails each allocation, copy and launch of a call in turn. Runs on the faulty backend. */
#include "suite/oracle.h"
#include "suite/ways.h"
#include "support.h"

#include <stdlib.h>

static faulty_controls *controls;

/* Makes the pool give up what it holds, so that the next call must allocate. */
static void empty_pool(void) {
    enum { WHOLE_CAP = 1 << 17 };
    bmx_mat large;
    assert_ok(bmx_new(BMX_F64, BMX_COL_MAJOR, WHOLE_CAP, 1, &large));
    assert_ok(bmx_scal(ctx, bmx_real(2), large));
    assert_ok(bmx_free(large));
}

/* Anything that leaked would leave no room for a Mat of the whole cap. */
static void assert_nothing_leaked(void) {
    const int64_t uploaded = bmx_count(BMX_BYTES_UPLOADED);
    empty_pool();
    assert_int_equal(bmx_count(BMX_BYTES_UPLOADED), uploaded);
}

static void draw_tiled(problem *p, bmx_routine routine, int64_t size) {
    int number = 0;
    do
        draw_problem(p, routine, BMX_F64, 1, number++, size);
    while ((p->routine->product && p->args.alpha.re == 0) || !reads_output(p) ||
           p->data != ORDINARY_DATA);
    assert_true(fill_problem(p, true));
}

/* Gives whether the fault was met. */
static bool run_with_fault(problem *p, way how, fault_kind kind, int64_t nth) {
    const int64_t faults = controls->faults;
    if (kind == ALLOCATION)
        empty_pool();
    controls->fail_at[kind] = nth;
    const bmx_status status = run_problem(p, how, ctx);
    controls->fail_at[kind] = 0;
    const verdict v = judge_with_guards(p, (judging){.max_lines = 12});
    if (status == BMX_OK && v.worst > 1)
        fail_msg("%s, with fault %d at %d: %s", routine_name(p->args.routine, p->args.type), kind,
                 (int)nth, v.text);
    assert_true(status == BMX_OK ||
                (controls->faults > faults && kind != ALLOCATION && how == BY_MATS));
    return controls->faults > faults;
}

static void sweep(bmx_routine routine, int64_t size) {
    problem p;
    draw_tiled(&p, routine, size);
    for (fault_kind kind = getenv("BLASMUX_STRICT") ? ALLOCATION : COPY;
         kind < (getenv("BLASMUX_STRICT") ? COPY : FAULT_KINDS); kind++)
        for (way how = BY_CBLAS; how <= BY_MATS; how += BY_MATS) {
            int64_t nth = 1;
            while (run_with_fault(&p, how, kind, nth))
                nth++;
            assert_true(nth > 1);
        }
    free_problem(&p);
    assert_nothing_leaked();
}

TEST(tiled_gemm) {
    sweep(BMX_GEMM, 130);
}

TEST(tiled_trsm_and_trmm) {
    sweep(BMX_TRSM, 130);
    sweep(BMX_TRMM, 130);
}

TEST(tiled_syrk) {
    sweep(BMX_SYRK, 130);
}

TEST(tiled_gemv) {
    sweep(BMX_GEMV, 300);
}

TEST(a_swap_in_pieces) {
    sweep(BMX_SWAP, 20000);
}

TEST(calls_in_place) {
    const int64_t uploaded = bmx_count(BMX_BYTES_UPLOADED);
    static const bmx_routine routines[] = {BMX_GEMM, BMX_SYR2K, BMX_TRSM, BMX_SWAP};
    for (int at = 0; at < COUNT_OF(routines); at++) {
        problem p;
        draw_tiled(&p, routines[at], 40);
        for (fault_kind kind = COPY; kind < FAULT_KINDS; kind++) {
            int64_t nth = 1;
            while (run_with_fault(&p, BY_CBLAS, kind, nth))
                nth++;
            assert_true(nth > 1);
        }
        free_problem(&p);
    }
    assert_int_equal(bmx_count(BMX_BYTES_UPLOADED), uploaded);
}

/* Gives whether the fault was met. */
static bool run_chain_with_fault(fault_kind kind, int64_t nth) {
    enum { N = 16 };
    static double b_data[N * N];
    const bmx_mat a = numbered(N, N, 1), c = numbered(N, N, 2), r = numbered(1, 1, 0);
    const int64_t faults = controls->faults;
    bmx_mat b;
    void *data;
    for (int at = 0; at < N * N; at++)
        b_data[at] = (at % 3 ? 1.0 : -1.0) / N;
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, N, N, b_data, N, &b));
    empty_pool();
    controls->fail_at[kind] = nth;
    const bool is_done =
        bmx_gemm(ctx, bmx_real(1), bmx_t(a), bmx_t(b), bmx_real(0), c) == BMX_OK &&
        bmx_dot(ctx, c, b, r) == BMX_OK && bmx_axpy(ctx, bmx_neg(bmx_at(r)), b, c) == BMX_OK &&
        bmx_nrm2(ctx, c, r) == BMX_OK && bmx_scal(ctx, bmx_inv(bmx_at(r)), c) == BMX_OK &&
        bmx_host(c, BMX_READ, &data) == BMX_OK;
    controls->fail_at[kind] = 0;
    if (is_done)
        check_chain(c, b_data);
    else
        assert_true(kind != ALLOCATION && strstr(bmx_error(), "a planted fault"));
    assert_equal(element(a, 2, 3), number_at(2, 3, 1));
    assert_true(!bmx_free(a) && !bmx_free(b) && !bmx_free(c) && !bmx_free(r));
    return controls->faults > faults;
}

TEST(a_resident_chain) {
    for (fault_kind kind = ALLOCATION; kind < FAULT_KINDS; kind++) {
        int64_t nth = 1;
        while (run_chain_with_fault(kind, nth))
            nth++;
        assert_true(nth > 3);
    }
    assert_nothing_leaked();
}

TEST(a_vendor_that_fails_midway_leaves_no_spoilt_mat) {
    static const bmx_status failures[] = {BMX_ERR_DEVICE, BMX_ERR_OUT_OF_MEMORY};
    for (int at = 0; at < COUNT_OF(failures); at++) {
        const bmx_mat a = numbered(4, 4, 1), x = numbered(4, 1, 2), y = numbered(4, 1, 3);
        void *data;
        assert_ok(bmx_scal(ctx, bmx_real(2), y));
        controls->vendor_failure = failures[at];
        assert_refused(bmx_gemv(ctx, bmx_real(1), a, x, bmx_real(0), y), failures[at],
                       "y has lost its only copy");
        controls->vendor_failure = BMX_OK;
        assert_refused(bmx_host(y, BMX_READ, &data), BMX_ERR_DATA_LOST, "Mat is gone");
        assert_true(!bmx_free(a) && !bmx_free(x) && !bmx_free(y));
    }
}

TEST(a_call_that_fails_before_it_writes_loses_nothing) {
    /* The second is too large for the device, and is streamed. */
    for (int64_t rows = 4; rows <= 1 << 18; rows <<= 16) {
        const bmx_mat x = numbered(rows, 1, 3);
        controls->fail_at[LAUNCH] = 1;
        assert_refused(bmx_scal(ctx, bmx_real(2), x), BMX_ERR_DEVICE, "a planted fault");
        assert_equal(element(x, 1, 0), number_at(1, 0, 3));
        assert_ok(bmx_free(x));
    }
}

TEST(a_failed_copy_spoils_no_upload_that_waits_on_another_queue) {
    const bmx_mat x = numbered(100, 1, 1), y = numbered(100, 1, 2), z = numbered(100, 1, 3);
    bmx_ctx *other;
    assert_ok(bmx_open(NULL, &other) | bmx_copy(ctx, x, y));
    controls->fail_at[COPY] = 1;
    assert_refused(bmx_scal(other, bmx_real(2), z), BMX_ERR_DEVICE, "planted");
    assert_ok(bmx_scal(other, bmx_real(2), z) | bmx_close(other));
    for (int i = 0; i < 100; i++)
        assert_equal(element(y, i, 0), number_at(i, 0, 1));
    assert_ok(bmx_free(x) | bmx_free(y) | bmx_free(z));
}

TEST(calls_return_while_their_queue_is_held) {
    const bmx_mat x = numbered(4, 4, 1), r = numbered(1, 1, 0);
    int ready;
    assert_ok(bmx_asum(ctx, x, r));
    assert_ok(bmx_wait(ctx));
    controls->is_held = true;
    assert_ok(bmx_nrm2(ctx, x, r));
    assert_ok(bmx_scal(ctx, bmx_inv(bmx_at(r)), x));
    assert_ok(bmx_dot(ctx, x, x, r));
    assert_ok(bmx_poll(r, &ready));
    assert_ok(bmx_poll(r, &ready));
    controls->is_held = false;
    assert_true(!ready && controls->forced_waits == 0);
    assert_near(element(r, 0, 0), 1, 1e-14);
    assert_ok(bmx_free(x));
    assert_ok(bmx_free(r));
}

TEST(a_lost_device_names_the_mats_that_went_with_it) {
    const bmx_mat kept = numbered(4, 4, 1), gone = numbered(4, 4, 2);
    bmx_ctx *host;
    void *data;
    assert_ok(bmx_axpy(ctx, bmx_real(1), kept, gone));
    controls->loses_device = true;
    controls->fail_at[LAUNCH] = 1;
    assert_refused(bmx_scal(ctx, bmx_real(2), gone), BMX_ERR_DEVICE_LOST, "a planted loss");
    assert_refused(bmx_wait(ctx), BMX_ERR_DEVICE_LOST, "lost");
    assert_refused(bmx_host(gone, BMX_READ, &data), BMX_ERR_DATA_LOST, "4 x 4 Mat is gone");
    assert_ok(bmx_open("cpu", &host));
    assert_refused(bmx_axpy(host, bmx_real(1), gone, kept), BMX_ERR_DATA_LOST, "x: the only copy");
    assert_ok(bmx_copy(host, kept, gone));
    assert_equal(element(gone, 1, 2), number_at(1, 2, 1));
    assert_ok(bmx_close(host));
    assert_ok(bmx_free(kept));
    assert_ok(bmx_free(gone));
}

/* Allocations are swept under BLASMUX_STRICT, since a failed one must not end on the CPU. */
int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiled_gemm),
        cmocka_unit_test(tiled_trsm_and_trmm),
        cmocka_unit_test(tiled_syrk),
        cmocka_unit_test(tiled_gemv),
        cmocka_unit_test(a_swap_in_pieces),
        cmocka_unit_test(a_resident_chain),
        cmocka_unit_test(a_vendor_that_fails_midway_leaves_no_spoilt_mat),
        cmocka_unit_test(a_call_that_fails_before_it_writes_loses_nothing),
        cmocka_unit_test(a_failed_copy_spoils_no_upload_that_waits_on_another_queue),
        cmocka_unit_test(calls_return_while_their_queue_is_held),
        cmocka_unit_test(a_lost_device_names_the_mats_that_went_with_it),
    };
    const struct CMUnitTest in_place[] = {cmocka_unit_test(calls_in_place)};
    /* A cap would keep the device from working in place. */
    if (!getenv("FAULTY_SHARED"))
        setenv("BLASMUX_DEVICE_MEMORY", "1M", 1);
    open_backend();
    controls = faulty_device();
    if (controls->shares_memory)
        return cmocka_run_group_tests(in_place, NULL, close_backend);
    return cmocka_run_group_tests(tests, NULL, close_backend);
}
