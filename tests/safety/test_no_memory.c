/* Standard calls stay right when the library's own host allocations fail. */
#include "cpu/callers.h"
#include "suite/lapack.h"
#include "suite/oracle.h"
#include "suite/ways.h"
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

/* So many of the thread's allocations succeed, and all later ones fail; -1 for no limit. */
static _Thread_local int64_t allowance = -1;
static int64_t refusals;
static size_t smallest_refused;

/* What OpenBLAS and the C library do without memory is not ours to test. */
static bool refuses(const void *caller, size_t bytes) {
    Dl_info owner;
    if (allowance < 0 || bytes < smallest_refused || !dladdr(caller, &owner) ||
        !(strstr(owner.dli_fname, "libblasmux.") || strstr(owner.dli_fname, "/backends/")))
        return false;
    refusals += allowance == 0;
    return allowance == 0 || allowance-- == 0;
}

BMX_API void *malloc(size_t bytes) {
    return refuses(__builtin_return_address(0), bytes) ? NULL : __libc_malloc(bytes);
}

BMX_API void *calloc(size_t count, size_t bytes) {
    return refuses(__builtin_return_address(0), count * bytes) ? NULL : __libc_calloc(count, bytes);
}

BMX_API int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    *memory =
        refuses(__builtin_return_address(0), bytes) ? NULL : __libc_memalign(alignment, bytes);
    return !*memory;
}

/* Gives whether an allocation was refused. */
static bool run_with_allowance(problem *p, way how, int64_t allowed) {
    const int64_t before = refusals;
    allowance = allowed;
    const bmx_status status = run_problem(p, how, ctx);
    allowance = -1;
    const verdict v = judge_with_guards(p, (judging){.max_lines = 12});
    if (status == BMX_OK && v.worst > 1)
        fail_msg("%s, after %d allocations: %s", routine_name(p->args.routine, p->args.type),
                 (int)allowed, v.text);
    assert_true(status == BMX_OK || (how == BY_MATS && refusals > before));
    return refusals > before;
}

/* First, since the pool would keep any workspace that a call once got. */
TEST(levels_2_and_3_need_no_memory) {
    enum { CASES = 40 };
    for (bmx_routine routine = BMX_GEMV; routine <= BMX_TRSM; routine++)
        for (int number = 0; number < CASES; number++) {
            const bmx_type type = cblas_names[BMX_VARIANT(routine, BMX_CF64)] ? BMX_CF64 : BMX_F64;
            problem p;
            draw_problem(&p, routine, type, 1, number, 1 + number);
            assert_true(fill_problem(&p, true));
            run_with_allowance(&p, BY_CBLAS, 0);
            free_problem(&p);
        }
    assert_true(refusals > 0);
}

TEST(each_allocation_of_a_tiled_call_fails_in_turn) {
    static const bmx_routine routines[] = {BMX_GEMM, BMX_TRSM, BMX_TRMM};
    for (int at = 0; at < COUNT_OF(routines); at++) {
        problem p;
        int number = 0;
        do
            draw_problem(&p, routines[at], BMX_F64, 1, number++, 100);
        while (p.args.alpha.re == 0 || !reads_output(&p) || p.data != ORDINARY_DATA);
        assert_true(fill_problem(&p, true));
        for (way how = BY_CBLAS; how <= BY_MATS; how += BY_MATS) {
            int64_t allowed = 0;
            while (run_with_allowance(&p, how, allowed))
                allowed++;
            assert_true(allowed > 0);
        }
        free_problem(&p);
    }
}

/* The matrix does not fit the device, so the algorithm would need a workspace on the host. */
TEST(a_streamed_factorization_without_memory_is_left_to_lapack) {
    static const bmx_routine routines[] = {BMX_GEQRF, BMX_GETRI};
    for (int at = 0; at < COUNT_OF(routines); at++) {
        lapack_problem p;
        double seconds;
        assert_true(fill_lapack(&p, draw_lapack(routines[at], BMX_CF64, 1, 0, 300), 1));
        const int64_t before = refusals;
        smallest_refused = 1 << 16;
        allowance = 0;
        const bmx_status status = run_by_fortran(&p, standard_lapack_function(&p.args), &seconds);
        allowance = -1;
        smallest_refused = 0;
        assert_ok(status);
        assert_true(refusals > before && judge_lapack(&p).worst <= 1);
        free_lapack(&p);
    }
}

int main(void) {
    const struct CMUnitTest on_host[] = {cmocka_unit_test(levels_2_and_3_need_no_memory)};
    const struct CMUnitTest on_device[] = {
        cmocka_unit_test(levels_2_and_3_need_no_memory),
        cmocka_unit_test(a_streamed_factorization_without_memory_is_left_to_lapack),
        cmocka_unit_test(each_allocation_of_a_tiled_call_fails_in_turn),
    };
    raw_device host;
    setenv("BLASMUX_DEVICE_MEMORY", "1M", 1);
    /* Loading the libraries and reading the settings do need memory. */
    bmx_private_find("cpu", &host);
    cblas_ddot(1, (double[]){1}, 1, (double[]){1}, 1);
    open_backend();
    return is_on_device() ? cmocka_run_group_tests(on_device, NULL, close_backend)
                          : cmocka_run_group_tests(on_host, NULL, close_backend);
}
