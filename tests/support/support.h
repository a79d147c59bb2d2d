/* What the C tests share. Each runs on the backend that BLASMUX_BACKEND names. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "faulty/faulty.h"

#include <blasmux.h>
#include <cblas.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include <math.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

extern bmx_ctx *ctx;

/* If the backend does not work, ends the program as failed or skipped: availability.py decides. */
void open_backend(void);
int close_backend(void **state);
#define RUN_ON_BACKEND(tests) (open_backend(), cmocka_run_group_tests(tests, NULL, close_backend))

/* Before the run, leaves out the cases that match. cmocka 1.1.5 prints its skip() as a failure. */
static inline void skip_cases(const char *pattern, const char *why) {
    print_message("# SKIP %s: %s\n", pattern, why);
    cmocka_set_skip_filter(pattern);
}

bool is_on_device(void);
/* NULL unless the faulty backend is loaded. */
faulty_controls *faulty_device(void);

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != BMX_OK)                                                                      \
            fail_msg("%s", bmx_error());                                                           \
    } while (0)

/* The message must have `words` in it. */
#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        assert_int_equal((call), (status));                                                        \
        if (!strstr(bmx_error(), (words)))                                                         \
            fail_msg("no \"%s\" in \"%s\"", (words), bmx_error());                                 \
    } while (0)

#define assert_near(found, expected, relative)                                                     \
    do {                                                                                           \
        const double found_value = (found), wanted_value = (expected);                             \
        if (!(fabs(found_value - wanted_value) <= (relative)*fabs(wanted_value)))                  \
            fail_msg("%s is %.17g, not %.17g", #found, found_value, wanted_value);                 \
    } while (0)

#define assert_equal(found, expected) assert_near(found, expected, 0)

/* A column-major Mat of doubles, of small whole numbers that depend on the seed. */
bmx_mat numbered(int64_t rows, int64_t cols, int seed);
double number_at(int64_t i, int64_t j, int seed);
double element(bmx_mat mat, int64_t i, int64_t j);

/* C = A'B', less its component along B, scaled to norm 1. */
void queue_chain(bmx_ctx *on, bmx_mat a, bmx_mat b, bmx_mat c, bmx_mat r);
/* C has norm 1 and nothing along B. */
void check_chain(bmx_mat c, const double *b);

#endif
