/* Loaders and solvers refuse at once what cannot fit in memory. A resource limit is always set, so
 * that a mistake here cannot take the machine's memory. */
#include "base/numbers.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define BANNER "%%MatrixMarket matrix "

enum { ROWS = 1 << 20, VECTOR = ROWS * sizeof(double) };

/* Lets the address space grow by so many bytes. */
static void leave_room(int64_t bytes) {
    char pages[32];
    struct rlimit limit;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, file));
    fclose(file);
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = (rlim_t)(strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes);
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
}

static bmx_status load(const char *text, bool is_dense) {
    char path[32];
    bmx_csr *a = NULL;
    bmx_mat mat = {0};
    const int file = memfd_create("matrix", 0);
    assert_true(dprintf(file, "%s", text) > 0);
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    const bmx_status status =
        is_dense ? bmx_market_load(path, 0, &mat) : bmx_market_load_csr(path, 0, 0, &a);
    assert_ok(bmx_csr_free(a) | bmx_free(mat));
    close(file);
    return status;
}

TEST(a_loader_refuses_at_the_header) {
    static const struct {
        const char *text;
        bool is_dense;
        const char *message;
    } cases[] = {
        {BANNER "coordinate real general\n700000000 700000000 1\n", false,
         ":2: reading 700000000 rows"},
        {BANNER "coordinate real general\n9 9 2000000\n", false, "(ulimit -v) leaves"},
        {BANNER "coordinate real symmetric\n9 9 1000000\n", false, "1999991 entries does not fit"},
        {BANNER "array real symmetric\n4000 4000\n", false, ":2: reading 4000 rows"},
        {BANNER "coordinate real general\n4000 4000 1\n", true, ":2: a dense 4000 x 4000 matrix"},
        {BANNER "array real general\n2500 2500\n", true, ":2: a dense 2500 x 2500 matrix"},
        {BANNER "coordinate real general\n2000000000 2000000000 1\n", true, "this machine leaves"},
    };
    leave_room(64 * MIB);
    for (int at = 0; at < COUNT_OF(cases); at++)
        assert_refused(load(cases[at].text, cases[at].is_dense), BMX_ERR_OUT_OF_MEMORY,
                       cases[at].message);
    assert_ok(load(BANNER "coordinate real general\n5000000 5000000 1\n1 1 1\n", false));
    assert_ok(load(BANNER "coordinate real general\n2500 2500 1\n1 1 1\n", true));
}

static bmx_status copy(bmx_ctx *on, bmx_mat x, bmx_mat y, void *unused) {
    (void)unused;
    return bmx_copy(on, x, y);
}

/* With room for half a vector less than it needs, and then for half a vector more. */
static void assert_needs(int vectors, __typeof__(bmx_cg) *solve, bmx_preconditioner preconditioner,
                         bmx_mat b, bmx_mat x) {
    bmx_solver_options options = bmx_solver_defaults();
    bmx_solver_result result;
    options.preconditioner = preconditioner;
    options.precondition = copy;
    leave_room((int64_t)vectors * VECTOR - VECTOR / 2);
    assert_refused(solve(ctx, bmx_own_operator(copy, NULL), b, x, &options, &result),
                   BMX_ERR_OUT_OF_MEMORY, "a solve of 1048576 rows does not fit in memory");
    leave_room((int64_t)vectors * VECTOR + VECTOR / 2);
    assert_ok(solve(ctx, bmx_own_operator(copy, NULL), b, x, &options, &result));
    assert_int_equal(result.outcome, BMX_SOLVE_CONVERGED);
}

TEST(a_solver_counts_each_of_its_vectors) {
    const bmx_mat b = numbered(ROWS, 1, 0), x = numbered(ROWS, 1, 1);
    assert_needs(4, bmx_cg, BMX_PRECONDITION_NONE, b, x);
    assert_needs(5, bmx_cg, BMX_PRECONDITION_NONE, x, x);
    assert_needs(7, bmx_bicgstab, BMX_PRECONDITION_OWN, b, x);
    assert_ok(bmx_free(b) | bmx_free(x));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solver_counts_each_of_its_vectors),
        cmocka_unit_test(a_loader_refuses_at_the_header),
    };
    /* Threads would take address space of their own. */
    setenv("OMP_NUM_THREADS", "1", 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    return RUN_ON_BACKEND(tests);
}
