/* Fails allocations, copies and launches of LAPACK's calls in turn. Runs on the faulty backend,
 * which holds 1 MiB. */
#include "suite/lapack.h"
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FITTING = 13, STREAMED = 230, SAMPLES = 12, NEVER = 1 << 30 };

static void empty_pool(void) {
    bmx_mat whole;
    assert_ok(bmx_new(BMX_F64, BMX_COL_MAJOR, 1 << 17, 1, &whole));
    assert_ok(bmx_scal(ctx, bmx_real(2), whole));
    assert_ok(bmx_free(whole));
}

/* Gives how many steps of that kind were still to come, of the `nth`. */
static int64_t run_with_fault(lapack_problem *p, bool is_on_mats, fault_kind kind, int64_t nth) {
    faulty_controls *controls = faulty_device();
    double seconds;
    empty_pool();
    controls->fail_at[kind] = nth;
    const bmx_status status = is_on_mats
                                  ? run_on_mats(p, ctx, BMX_COL_MAJOR, &seconds)
                                  : run_by_fortran(p, standard_lapack_function(&p->args), &seconds);
    const int64_t left = controls->fail_at[kind];
    controls->fail_at[kind] = 0;
    const verdict v = judge_lapack(p);
    if (status == BMX_OK && v.worst > 1)
        fail_msg("%s, with fault %d at %d: %s", routine_name(p->args.routine, p->args.type), kind,
                 (int)nth, v.text);
    if (status != BMX_OK && status != BMX_ERR_UNSUPPORTED)
        assert_true(is_on_mats && left == 0 && strstr(bmx_error(), "planted"));
    return left;
}

/* Every step if `samples` is 0. The last is always among them. */
static void sweep(bmx_routine first, bmx_routine last, int64_t size, bmx_type type,
                  int64_t samples) {
    for (bmx_routine routine = first; routine <= last; routine++) {
        lapack_problem p;
        assert_true(fill_lapack(&p, draw_lapack(routine, type, 1, 0, size), 1));
        for (fault_kind kind = ALLOCATION; kind < FAULT_KINDS; kind++)
            for (int is_on_mats = 0; is_on_mats <= !samples; is_on_mats++) {
                const int64_t steps = NEVER - run_with_fault(&p, is_on_mats, kind, NEVER);
                assert_true(steps > 0);
                for (int64_t nth = steps; nth > 0; nth -= samples ? 1 + 3 * steps / samples : 1)
                    run_with_fault(&p, is_on_mats, kind, nth);
            }
        free_lapack(&p);
    }
}

TEST(a_problem_that_fits) {
    sweep(BMX_GETRF, BMX_GELSD, FITTING, BMX_F64, 0);
    if (faulty_device()->has_lapack)
        sweep(BMX_GEEV, BMX_GEEV, FITTING, BMX_F64, INT64_C(2) * SAMPLES);
}

TEST(a_problem_that_is_streamed) {
    sweep(BMX_GETRF, BMX_GELS, STREAMED, BMX_CF64, SAMPLES);
    sweep(BMX_SYGVD, BMX_GESDD, STREAMED / 2, BMX_CF64, SAMPLES / 2);
}

/* A triangle comes home in strips. */
TEST(a_download_that_fails_half_way) {
    lapack_problem p;
    assert_true(fill_lapack(&p, draw_lapack(BMX_POTRI, BMX_F64, 1, 0, 150), 1));
    const int64_t steps = NEVER - run_with_fault(&p, false, POLL, NEVER);
    assert_true(steps > SAMPLES);
    for (int64_t nth = steps - SAMPLES; nth <= steps; nth++)
        run_with_fault(&p, false, POLL, nth);
    free_lapack(&p);
}

/* Another thread may be inverting the U of the same array. Each element of the diagonal ends a page
 * that cannot be written. The larger order is streamed. */
TEST(a_unit_diagonal_is_never_written) {
    void (*const trtri)(const char *, const char *, const int *, double *, const int *, int *) =
        (void *)standard_lapack_function(&(bmx_args){BMX_TRTRI, .type = BMX_F64});
    const int page = getpagesize() / 8, lda = 2 * page - 1;
    for (int n = 150; n <= 450; n += 300)
        for (int nth = 0; nth < SAMPLES; nth++) {
            const size_t bytes = (size_t)(16L * page * n);
            double *pages =
                mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            double *a = pages + page - 1;
            int info;
            for (int64_t j = 0; j < n; j++) {
                a[j * (lda + 1) + 1] = -1;
                assert_int_equal(mprotect(pages + 2 * j * page, 8, PROT_READ), 0);
            }
            faulty_device()->fail_at[POLL] = 3L * nth;
            trtri("L", "U", &n, a, &lda, &info);
            faulty_device()->fail_at[POLL] = 0;
            assert_true(info == 0 && a[1] == 1 && a[n - 1] == 1);
            munmap(pages, bytes);
        }
}

static atomic_bool is_factoring;

/* It asks for all of the device, and is streamed where it cannot have that. */
static void *crowd_the_device(void *whole) {
    for (usleep(10000); is_factoring; usleep(1000))
        bmx_scal(ctx, bmx_real(1.5), *(bmx_mat *)whole);
    return NULL;
}

/* No tau is above 2. */
TEST(the_cpus_results_survive_another_threads_evictions) {
    enum { ROWS = 2000, COLS = 800 };
    bmx_mat whole = numbered(1 << 17, 1, 2);
    const bmx_mat a = numbered(ROWS, COLS, 1), taus = numbered(COLS, 1, 0);
    bmx_ctx *on_cpu;
    pthread_t other;
    assert_ok(bmx_fill(ctx, bmx_real(7), taus) | bmx_open("cpu", &on_cpu));
    is_factoring = true;
    assert_int_equal(pthread_create(&other, NULL, crowd_the_device, &whole), 0);
    const bmx_status status = bmx_geqrf(on_cpu, a, taus);
    is_factoring = false;
    pthread_join(other, NULL);
    assert_ok(status);
    for (int i = 0; i < COLS; i++)
        assert_true(element(taus, i, 0) <= 2);
    assert_ok(bmx_free(a) | bmx_free(taus) | bmx_free(whole) | bmx_close(on_cpu));
}

TEST(a_matrix_that_cannot_be_sent_leaves_the_pivots) {
    const bmx_mat a = numbered(4, 4, 1);
    bmx_mat pivots;
    assert_ok(bmx_new(BMX_I64, BMX_COL_MAJOR, 4, 1, &pivots));
    faulty_device()->fail_at[COPY] = 1;
    assert_refused(bmx_getrf(ctx, a, pivots, &(int64_t){0}), BMX_ERR_DEVICE, "planted");
    assert_ok(bmx_host(pivots, BMX_READ, &(void *){NULL}));
    assert_ok(bmx_free(a) | bmx_free(pivots));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_that_fits),
        cmocka_unit_test(a_problem_that_is_streamed),
        cmocka_unit_test(a_download_that_fails_half_way),
        cmocka_unit_test(a_unit_diagonal_is_never_written),
        cmocka_unit_test(the_cpus_results_survive_another_threads_evictions),
        cmocka_unit_test(a_matrix_that_cannot_be_sent_leaves_the_pivots)};
    setenv("BLASMUX_DEVICE_MEMORY", "1M", 1);
    setenv("BLASMUX_PRIVATE_LAPACK_BLOCK", "8", 1);
    return RUN_ON_BACKEND(tests);
}
