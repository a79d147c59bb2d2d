/* Queues and device memory that the program shares with blasmux. */
#include "interop/own.h"
#include "support.h"

#include <stdlib.h>
#include <unistd.h>

enum { N = 64, OFFSET = 5, LD = 4, ROWS = 3, COLS = 2, ROOM = OFFSET + LD * COLS };

static void *our_queue, *queue;
static bmx_ctx *adopted;

static int64_t bytes_moved(void) {
    return bmx_count(BMX_BYTES_UPLOADED) + bmx_count(BMX_BYTES_DOWNLOADED);
}

/* A call that waited would never return, so the alarm ends the program. */
static void run_held_chain(bmx_ctx *context, void *held) {
    const bmx_mat a = numbered(N, N, 1), b = numbered(N, N, 2), c = numbered(N, N, 0),
                  r = numbered(1, 1, 0);
    int ready = 1;
    assert_ok(bmx_nrm2(context, b, r));
    assert_ok(bmx_scal(context, bmx_inv(bmx_at(r)), b));
    queue_chain(context, a, b, c, r);
    const double expected = element(c, 5, 7);
    assert_ok(bmx_scal(context, bmx_real(-1), a));
    assert_ok(bmx_wait(context));
    own_hold(held);
    alarm(60);
    queue_chain(context, a, b, c, r);
    usleep(50000);
    assert_ok(bmx_poll(c, &ready));
    alarm(0);
    own_release();
    assert_false(ready);
    assert_true(expected != 0);
    assert_equal(element(c, 5, 7), -expected);
    void *data;
    assert_ok(bmx_host(b, BMX_READ, &data));
    check_chain(c, data);
    assert_ok(bmx_free(a) | bmx_free(b) | bmx_free(c) | bmx_free(r));
}

TEST(the_chain_returns_while_its_queue_is_held) {
    run_held_chain(ctx, our_queue);
    run_held_chain(adopted, queue);
}

/* The Mat's elements must be `inside`, and all around them must still be 7. */
static void check_memory(void *memory, double inside) {
    double found[ROOM];
    own_read(queue, memory, 0, ROOM, found);
    for (int at = 0; at < ROOM; at++)
        assert_equal(found[at], at >= OFFSET && (at - OFFSET) % LD < ROWS ? inside : 7);
}

static void fill_elements(void *memory, double value) {
    for (size_t j = 0; j < COLS; j++)
        own_fill(queue, memory, OFFSET + j * LD, ROWS, value);
}

static bmx_mat wrapped(void **memory) {
    bmx_mat mat;
    *memory = own_allocate(queue, ROOM);
    own_fill(queue, *memory, 0, ROOM, 7);
    assert_ok(
        bmx_wrap_device(adopted, BMX_F64, BMX_COL_MAJOR, ROWS, COLS, *memory, OFFSET, LD, &mat));
    return mat;
}

TEST(wrapped_memory_is_worked_on_in_place) {
    void *memory;
    const int64_t before = bytes_moved(), waits = bmx_count(BMX_WAITS);
    const bmx_mat x = wrapped(&memory);
    fill_elements(memory, 2);
    assert_ok(bmx_scal(adopted, bmx_real(3), x));
    check_memory(memory, 6);
    fill_elements(memory, 1);
    assert_ok(bmx_axpy(adopted, bmx_real(4), bmx_col(x, 0), bmx_col(x, 1)));
    assert_ok(bmx_copy(adopted, bmx_col(x, 1), bmx_col(x, 0)));
    assert_ok(bmx_free(x));
    check_memory(memory, 5);
    assert_int_equal(bytes_moved(), before);
    assert_int_equal(bmx_count(BMX_WAITS), waits);
    own_free(memory);
}

TEST(wrapped_memory_stays_current_wherever_a_call_runs) {
    bmx_ctx *others[3] = {ctx};
    void *memory, *second_queue;
    const bmx_mat x = wrapped(&memory), sum = numbered(1, 1, 0);
    assert_ok(bmx_open("cpu", &others[1]));
    assert_ok(bmx_device_queue(adopted, &second_queue));
    assert_ptr_equal(second_queue, queue);
    assert_ok(bmx_open_queue(own_backend, queue, &others[2]));
    for (int round = 1; round <= 6; round++) {
        fill_elements(memory, round);
        assert_ok(bmx_asum(others[round % 3], x, sum));
        fill_elements(memory, -round);
        assert_ok(bmx_scal(others[round % 3], bmx_real(2), x));
        check_memory(memory, -2 * round);
        assert_equal(element(sum, 0, 0), ROWS * COLS * round);
    }
    assert_ok(bmx_close(others[1]) | bmx_close(others[2]) | bmx_free(x) | bmx_free(sum));
    own_free(memory);
}

TEST(the_host_reads_and_writes_wrapped_memory) {
    void *memory, *data;
    const bmx_mat x = wrapped(&memory);
    for (int round = 1; round <= 2; round++) {
        fill_elements(memory, round);
        assert_ok(bmx_host(x, BMX_READ, &data));
        assert_equal(((double *)data)[LD + 1], round);
    }
    assert_ok(bmx_write(x, BMX_COL_MAJOR, (double[]){3, 3, 3, 3, 3, 3}, ROWS));
    check_memory(memory, 3);
    assert_ok(bmx_host(x, BMX_WRITE, &data));
    for (int at = 0; at < LD + ROWS; at++)
        ((double *)data)[at] = 4;
    assert_ok(bmx_free(x));
    check_memory(memory, 4);
    own_free(memory);
}

TEST(a_mat_lends_its_device_memory) {
    const bmx_mat x = numbered(N, N, 3);
    void *memory;
    int64_t offset;
    double found;
    assert_ok(bmx_device_memory(adopted, bmx_col(x, 2), BMX_READ, &memory, &offset));
    own_read(queue, memory, (size_t)offset + 1, 1, &found);
    assert_equal(found, number_at(1, 2, 3));
    assert_ok(bmx_device_memory(adopted, bmx_col(x, 2), BMX_WRITE, &memory, &offset));
    assert_ok(bmx_wait(adopted));
    own_fill(queue, memory, (size_t)offset, N, 0.5);
    assert_equal(element(x, N - 1, 2), 0.5);
    assert_equal(element(x, 0, 3), number_at(0, 3, 3));
    assert_ok(bmx_free(x));
}

TEST(a_lent_mat_is_not_evicted) {
    enum { CAP = 1 << 20, THIRD = CAP / 3 / sizeof(double) - 4096 };
    const bmx_mat x = numbered(THIRD, 1, 0);
    bmx_mat others[4];
    void *memory;
    int64_t offset;
    assert_ok(bmx_device_memory(adopted, x, BMX_WRITE, &memory, &offset));
    for (int at = 0; at < 4; at++) {
        others[at] = numbered(THIRD, 1, 0);
        assert_ok(bmx_scal(adopted, bmx_real(2), others[at]));
    }
    own_fill(queue, memory, (size_t)offset, THIRD, 9);
    assert_equal(element(x, 1, 0), 9);
    for (int at = 0; at < 4; at++) {
        assert_equal(element(others[at], 1, 0), 2 * number_at(1, 0, 0));
        assert_ok(bmx_free(others[at]));
    }
    assert_ok(bmx_free(x));
}

TEST(what_belongs_elsewhere_is_refused_by_name) {
    const char *words;
    void *stranger = own_stranger(queue, &words), *memory = own_allocate(queue, 8), *found;
    bmx_mat mat;
    bmx_ctx *other;
    assert_refused(bmx_wrap_device(adopted, BMX_F64, BMX_COL_MAJOR, 2, 2, stranger, 0, 2, &mat),
                   BMX_ERR_ARGUMENT, words);
    assert_int_equal(mat.storage, 0);
    assert_refused(
        bmx_wrap_device(adopted, BMX_F64, BMX_COL_MAJOR, 1 << 26, 1, memory, 0, 1 << 26, &mat),
        BMX_ERR_ARGUMENT, "byte 536870912");
    assert_refused(bmx_wrap_device(adopted, BMX_F64, BMX_COL_MAJOR, 2, 2, memory, -1, 2, &mat),
                   BMX_ERR_ARGUMENT, "offset is -1");
    void *unfit = own_unfit_queue(queue, &words);
    assert_refused(bmx_open_queue(own_backend, unfit, &other), BMX_ERR_ARGUMENT, words);
    assert_refused(bmx_open_queue("cpu", queue, &other), BMX_ERR_ARGUMENT, "cpu has no queues");
    assert_refused(bmx_open_queue("auto", queue, &other), BMX_ERR_ARGUMENT, "one name");
    assert_ok(bmx_open("cpu", &other));
    assert_refused(bmx_device_queue(other, &found), BMX_ERR_ARGUMENT, "0 working backends");
    assert_ok(bmx_close(other));
    own_free(memory);
}

TEST(mats_outlive_the_queue_that_wrote_them) {
    const bmx_mat x = numbered(N, N, 0);
    assert_ok(bmx_scal(adopted, bmx_real(2), x));
    assert_ok(bmx_close(adopted));
    own_free_queue(queue);
    assert_ok(bmx_scal(ctx, bmx_real(3), x));
    assert_equal(element(x, 1, 0), 6 * number_at(1, 0, 0));
    assert_ok(bmx_free(x));
}

static int adopt(void **state) {
    (void)state;
    assert_ok(bmx_device_queue(ctx, &our_queue));
    queue = own_new_queue(our_queue);
    assert_ok(bmx_open_queue(own_backend, queue, &adopted));
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chain_returns_while_its_queue_is_held),
        cmocka_unit_test(wrapped_memory_is_worked_on_in_place),
        cmocka_unit_test(wrapped_memory_stays_current_wherever_a_call_runs),
        cmocka_unit_test(the_host_reads_and_writes_wrapped_memory),
        cmocka_unit_test(a_mat_lends_its_device_memory),
        cmocka_unit_test(a_lent_mat_is_not_evicted),
        cmocka_unit_test(what_belongs_elsewhere_is_refused_by_name),
        cmocka_unit_test(mats_outlive_the_queue_that_wrote_them),
    };
    setenv("BLASMUX_DEVICE_MEMORY", "1M", 1);
    open_backend();
    return cmocka_run_group_tests(tests, adopt, close_backend);
}
