/* When blasmux run says that a program's large work went round it. */
#include "run/run.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct {
    const char *program;
    double seconds, user_seconds, flops, seconds_in_calls;
    long cores;
    bool uses_native, warns;
} rows[] = {
    {"tiny calls, and a long solve", 5, 5, 100, 1e-6, 2, .warns = true},
    {"the same on many cores", 2, 120, 100, 1e-6, 64, .warns = true},
    {"the same on a loaded machine", 20, 4, 100, 1e-6, 2, .warns = true},
    {"one modest product, and minutes of solving", 300, 300, 2e8, 0.01, 2, .warns = true},
    {"only copies, and a long solve", 5, 5, 0, 0.1, 2, .warns = true},
    {"short", 1, 1, 100, 1e-6, 2, .warns = false},
    {"short, on many cores", 0.5, 30, 100, 1e-6, 64, .warns = false},
    {"asleep", 600, 5, 100, 1e-6, 2, .warns = false},
    {"asleep, once its threads have spun", 3, 7, 100, 1e-6, 64, .warns = false},
    {"a large product, and other work", 10, 10, 2e9, 0.1, 2, .warns = false},
    {"large products, and an hour of other work", 3600, 3600, 1e10, 0.5, 2, .warns = false},
    {"tiny calls that compile kernels", 10, 10, 100, 9, 2, .warns = false},
    {"no standard call", 5, 5, 0, 0, 2, .warns = false},
    {"tiny calls beside the native API", 5, 5, 100, 1e-6, 2, .uses_native = true, .warns = false},
};

static void only_long_programs_with_little_work_are_told(void **state) {
    static ledger book;
    (void)state;
    for (size_t at = 0; at < sizeof rows / sizeof *rows; at++) {
        const outcome ended = {0, rows[at].seconds, rows[at].user_seconds};
        book.work = (int64_t)rows[at].flops;
        book.work_nanoseconds = (int64_t)(1e9 * rows[at].seconds_in_calls);
        book.uses_native = rows[at].uses_native;
        if (was_bypassed(&book, &ended, rows[at].cores) != rows[at].warns)
            fail_msg("%s", rows[at].program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_long_programs_with_little_work_are_told)};
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
