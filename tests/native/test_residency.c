/* What moves, and when, as the counters show it. Runs on a device with BLASMUX_DEVICE_MEMORY=4M. */
#include "base/numbers.h"
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 128, BYTES = sizeof(double[N][N]), CAP = 4 << 20 };

static int64_t marks[BMX_WAITS + 1];

static void mark(void) {
    for (bmx_counter counter = 0; counter <= BMX_WAITS; counter++)
        marks[counter] = bmx_count(counter);
}

static int64_t since(bmx_counter counter) {
    return bmx_count(counter) - marks[counter];
}

TEST(a_chain_moves_each_matrix_once) {
    static double a[N * N], b[N * N];
    bmx_mat mats[4];
    int ready;
    for (int at = 0; at < N * N; at++) {
        a[at] = number_at(at, 1, 0);
        b[at] = (at % 7 < 3 ? 1.0 : -1.0) / N;
    }
    assert_ok(bmx_wrap(BMX_F64, BMX_ROW_MAJOR, N, N, a, N, &mats[0]));
    assert_ok(bmx_wrap(BMX_F64, BMX_ROW_MAJOR, N, N, b, N, &mats[1]));
    assert_ok(bmx_new(BMX_F64, BMX_ROW_MAJOR, N, N, &mats[2]));
    assert_ok(bmx_new(BMX_F64, BMX_ROW_MAJOR, 1, 1, &mats[3]));
    for (int run = 0; run < 2; run++) {
        mark();
        queue_chain(ctx, mats[0], mats[1], mats[2], mats[3]);
        assert_ok(bmx_poll(mats[3], &ready));
        assert_int_equal(since(BMX_WAITS), 0);
        check_chain(mats[2], b);
        assert_int_equal(since(BMX_BYTES_UPLOADED), run == 0 ? 2 * BYTES : 0);
        assert_int_equal(since(BMX_BYTES_DOWNLOADED), BYTES);
        assert_int_equal(since(BMX_WAITS), 1);
    }
    assert_int_equal(since(BMX_ALLOCATIONS), 0);
    for (ready = 0; !ready;)
        assert_ok(bmx_poll(mats[3], &ready));
    for (int at = 0; at < 4; at++)
        assert_ok(bmx_free(mats[at]));
}

TEST(a_part_moves_alone) {
    const bmx_mat a = numbered(N, N, 1);
    void *data;
    assert_ok(bmx_scal(ctx, bmx_real(2), a));
    mark();
    assert_ok(bmx_host(bmx_col(a, 5), BMX_READ, &data));
    assert_equal(((double *)data)[9], 2 * number_at(9, 5, 1));
    assert_int_equal(since(BMX_BYTES_DOWNLOADED), N * sizeof(double));
    mark();
    assert_ok(bmx_host(bmx_row(a, 3), BMX_WRITE, &data));
    ((double *)data)[N] = 100;
    assert_ok(bmx_scal(ctx, bmx_real(2), a));
    assert_int_equal(since(BMX_BYTES_UPLOADED), N * sizeof(double));
    assert_int_equal(since(BMX_BYTES_DOWNLOADED), N * sizeof(double));
    assert_equal(element(a, 3, 1), 200);
    assert_equal(element(a, 4, 1), 4 * number_at(4, 1, 1));
    assert_ok(bmx_free(a));
}

TEST(freeing_writes_back_and_spares_the_padding) {
    double data[] = {1, 2, -7, 3, 4, -7};
    bmx_ctx *brief;
    bmx_mat mat;
    assert_ok(bmx_open(NULL, &brief));
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 2, 2, data, 3, &mat));
    assert_ok(bmx_scal(brief, bmx_real(10), mat));
    assert_ok(bmx_close(brief));
    data[2] = -8;
    assert_ok(bmx_free(mat));
    assert_memory_equal(data, ((double[]){10, 20, -8, 30, 40, -7}), sizeof data);
}

TEST(a_warm_loop_of_new_mats_allocates_nothing) {
    for (int run = 0; run < 3; run++) {
        const bmx_mat a = numbered(N, N, run);
        mark();
        assert_ok(bmx_scal(ctx, bmx_real(3), a));
        assert_equal(element(a, 1, 2), 3 * number_at(1, 2, run));
        assert_ok(bmx_free(a));
    }
    assert_int_equal(since(BMX_ALLOCATIONS), 0);
}

TEST(the_least_recently_used_mat_is_evicted_and_loses_nothing) {
    enum { MATS = 6, ROWS = 1024 }; /* a quarter of the cap each */
    bmx_mat mats[MATS];
    for (int at = 0; at < MATS; at++) {
        mats[at] = numbered(ROWS, N, at);
        assert_ok(bmx_scal(ctx, bmx_real(2), mats[at]));
        assert_ok(bmx_scal(ctx, bmx_real(-1), mats[0]));
    }
    mark();
    assert_ok(bmx_scal(ctx, bmx_real(1), mats[0]));
    assert_ok(bmx_scal(ctx, bmx_real(1), mats[MATS - 1]));
    assert_int_equal(since(BMX_BYTES_UPLOADED), 0);
    assert_ok(bmx_scal(ctx, bmx_real(1), mats[1]));
    assert_int_equal(since(BMX_BYTES_UPLOADED), CAP / 4);
    for (int at = 0; at < MATS; at++) {
        assert_equal(element(mats[at], ROWS - 1, 7), 2 * number_at(ROWS - 1, 7, at));
        assert_ok(bmx_free(mats[at]));
    }
    assert_in_range(bmx_count(BMX_DEVICE_BYTES_PEAK), 1, CAP);
}

enum { SMALL_MATS = 48, SMALL_MATS_HELD = CAP / BYTES };

/* What eviction should do, by plain loops: 0 is a replica that is out of date, and -1 is none. */
typedef struct {
    int64_t last_use[SMALL_MATS];
    bool is_lent[SMALL_MATS];
} eviction_model;

/* Gives whether the Mat had to be uploaded. */
static bool model_use(eviction_model *m, int used, int64_t now) {
    const bool is_uploaded = m->last_use[used] <= 0;
    int held = 0, oldest = -1;
    for (int at = 0; at < SMALL_MATS; at++) {
        held += m->last_use[at] >= 0;
        if (m->last_use[at] >= 0 && !m->is_lent[at] &&
            (oldest < 0 || m->last_use[at] < m->last_use[oldest]))
            oldest = at;
    }
    if (m->last_use[used] < 0 && held == SMALL_MATS_HELD)
        m->last_use[oldest] = -1;
    m->last_use[used] = now;
    m->is_lent[used] = false;
    return is_uploaded;
}

TEST(eviction_takes_stale_copies_then_the_oldest_and_spares_loans) {
    bmx_mat mats[SMALL_MATS];
    double corners[SMALL_MATS];
    eviction_model m = {0};
    void *data;
    for (int at = 0; at < SMALL_MATS; at++) {
        mats[at] = numbered(N, N, 0);
        corners[at] = number_at(0, 0, 0);
        m.last_use[at] = -1;
    }
    srand48(1);
    for (int64_t now = 1; now <= 1500; now++) {
        const int at = (int)(lrand48() % SMALL_MATS), choice = (int)(lrand48() % 8);
        if (choice == 0) {
            assert_ok(bmx_host(mats[at], BMX_WRITE, &data));
            m.last_use[at] = m.last_use[at] < 0 ? -1 : 0;
            m.is_lent[at] = false;
        } else if (choice == 1 && m.is_lent[at]) {
            assert_equal(element(mats[at], 0, 0), corners[at]);
            m.is_lent[at] = false;
        } else {
            mark();
            assert_ok(bmx_scal(ctx, bmx_real(-1), mats[at]));
            corners[at] *= -1;
            assert_int_equal(since(BMX_BYTES_UPLOADED) >= BYTES, model_use(&m, at, now));
        }
        if (choice == 2) {
            assert_ok(bmx_host(bmx_block(mats[at], 0, 0, 1, 1), BMX_WRITE, &data));
            *(double *)data = corners[at] = (double)now;
            m.is_lent[at] = true;
        }
    }
    for (int at = 0; at < SMALL_MATS; at++) {
        assert_equal(element(mats[at], 0, 0), corners[at]);
        assert_ok(bmx_free(mats[at]));
    }
}

TEST(a_mat_larger_than_the_device_is_streamed) {
    enum { LENGTH = CAP / sizeof(double) * 3 };
    const bmx_mat x = numbered(LENGTH, 1, 0), r = numbered(1, 1, 7);
    double sum = 0;
    for (int at = 0; at < LENGTH; at++)
        sum += fabs(number_at(at, 0, 0) * number_at(0, 0, 7));
    mark();
    assert_ok(bmx_scal(ctx, bmx_at(r), x));
    assert_ok(bmx_asum(ctx, x, r));
    assert_equal(element(r, 0, 0), sum);
    assert_int_equal(since(BMX_BYTES_UPLOADED), 6 * CAP);
    assert_in_range(bmx_count(BMX_DEVICE_BYTES_PEAK), 1, CAP);
    assert_ok(bmx_free(x));
    assert_ok(bmx_free(r));
}

TEST(a_host_call_moves_only_what_it_reads_and_keeps_nothing) {
    enum { ORDER = 256, WHOLE = sizeof(double[ORDER][ORDER]) };
    static double a[ORDER * ORDER], b[ORDER * ORDER], c[ORDER * ORDER];
    for (int run = 1; run <= 2; run++) {
        a[0] = b[0] = run;
        mark();
        cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, ORDER, ORDER, 1, a, ORDER, b, ORDER, 0, c,
                    ORDER);
        assert_equal(c[0], run * run);
        assert_in_range(since(BMX_BYTES_UPLOADED), WHOLE * 3 / 2, WHOLE * 8 / 5);
        assert_int_equal(since(BMX_BYTES_DOWNLOADED), WHOLE);
    }
    assert_int_equal(since(BMX_ALLOCATIONS), 0);
    assert_in_range(bmx_count(BMX_PINNED_BYTES), 1, 1 << 30);
}

TEST(a_mat_that_was_written_in_part_can_be_evicted) {
    enum { COUNT = CAP / BYTES + 1 };
    bmx_mat mats[COUNT];
    for (int at = 0; at < COUNT; at++) {
        mats[at] = numbered(N, N, 0);
        assert_ok(bmx_scal(ctx, bmx_real(2), mats[at]));
        assert_ok(bmx_write(bmx_block(mats[at], 0, 0, 1, 1), BMX_COL_MAJOR, &(double){at}, 1));
    }
    for (int at = 0; at < COUNT; at++) {
        assert_equal(element(mats[at], 0, 0), at);
        assert_equal(element(mats[at], 1, 0), 2 * number_at(1, 0, 0));
        assert_ok(bmx_free(mats[at]));
    }
}

static pthread_t latecomer;
static atomic_bool awaits_launch;

static void *fill_small_mat(void *status) {
    bmx_ctx *own;
    bmx_mat small;
    if (bmx_open(NULL, &own) == BMX_OK && bmx_new(BMX_F64, BMX_COL_MAJOR, N, 1, &small) == BMX_OK)
        *(bmx_status *)status =
            bmx_fill(own, bmx_real(1), small) | bmx_free(small) | bmx_close(own);
    return NULL;
}

static bmx_status latecomers_status = BMX_ERR_DEVICE;

void on_faulty_step(faulty_step step) {
    if (step == LAUNCHING && atomic_exchange(&awaits_launch, false) &&
        pthread_create(&latecomer, NULL, fill_small_mat, &latecomers_status) == 0)
        usleep(100000);
}

TEST(a_call_waits_for_memory_that_another_threads_mats_hold) {
    bmx_mat whole;
    assert_ok(bmx_new(BMX_F64, BMX_COL_MAJOR, CAP / 8, 1, &whole));
    awaits_launch = true;
    assert_ok(bmx_fill(ctx, bmx_real(1), whole));
    assert_ok(bmx_free(whole));
    assert_false(awaits_launch);
    pthread_join(latecomer, NULL);
    assert_ok(latecomers_status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_moves_each_matrix_once),
        cmocka_unit_test(a_part_moves_alone),
        cmocka_unit_test(freeing_writes_back_and_spares_the_padding),
        cmocka_unit_test(a_warm_loop_of_new_mats_allocates_nothing),
        cmocka_unit_test(a_host_call_moves_only_what_it_reads_and_keeps_nothing),
        cmocka_unit_test(the_least_recently_used_mat_is_evicted_and_loses_nothing),
        cmocka_unit_test(eviction_takes_stale_copies_then_the_oldest_and_spares_loans),
        cmocka_unit_test(a_mat_larger_than_the_device_is_streamed),
        cmocka_unit_test(a_mat_that_was_written_in_part_can_be_evicted),
        cmocka_unit_test(a_call_waits_for_memory_that_another_threads_mats_hold),
    };
    setenv("BLASMUX_DEVICE_MEMORY", "4M", 1);
    open_backend();
    /* Only the faulty backend can be held up for the last. */
    return _cmocka_run_group_tests("tests", tests, COUNT_OF(tests) - !faulty_device(), NULL,
                                   close_backend);
}
