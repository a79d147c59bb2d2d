/* larfg beside reference LAPACK's, over reference BLAS. */
#include "suite/oracle.h"
#include "support.h"

#include <dlfcn.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST = 700, STEP = 3, ROOM = 2 + LONGEST * STEP };

static void *lapack;

/* Tau, alpha, and then x at a stride. */
typedef double numbers[2 * ROOM];

static void compare_with_lapack(bmx_type type, int n, const exact *column) {
    const array a = {.type = type};
    const int64_t size = size_of(type);
    const int step = STEP;
    static numbers ours, theirs;
    char name[16];
    bmx_mat all;
    memset(ours, 0, sizeof ours);
    for (int at = 0; at < n; at++)
        put_number(&a, (char *)ours, at ? 2 + (at - 1) * STEP : 1, column[at]);
    put_number(&a, (char *)ours, 0, (exact){NAN, NAN});
    memcpy(theirs, ours, sizeof ours);
    snprintf(name, sizeof name, "%s_", routine_name(BMX_LARFG, type));
    ((void (*)(const int *, void *, void *, const int *, void *))dlsym(lapack, name))(
        &n, (char *)theirs + size, (char *)theirs + 2 * size, &step, theirs);
    assert_ok(bmx_wrap(type, BMX_COL_MAJOR, ROOM, 1, ours, ROOM, &all));
    const bmx_mat x = bmx_every(bmx_block(all, 2, 0, (int64_t)(n - 1) * STEP, 1), STEP, 1);
    assert_ok(bmx_larfg(ctx, bmx_row(all, 1), x, bmx_row(all, 0)));
    assert_ok(bmx_free(all));
    for (int at = 0; at < ROOM; at++) {
        const exact found = get_number(&a, (char *)ours, at),
                    wanted = get_number(&a, (char *)theirs, at);
        const long double allowed =
            is_zero(wanted) ? 0
                            : 16 * (is_double(type) ? DBL_EPSILON : FLT_EPSILON) * modulus(wanted) +
                                  2 * (is_double(type) ? DBL_TRUE_MIN : FLT_TRUE_MIN);
        if (!(modulus((exact){found.re - wanted.re, found.im - wanted.im}) <= allowed))
            fail_msg("%s n=%d, element %d: %Lg%+Lgi, but LAPACK has %Lg%+Lgi", name, n, at,
                     found.re, found.im, wanted.re, wanted.im);
    }
}

TEST(special_cases_agree) {
    static const exact columns[][3] = {
        {{2, 0}, {0, 0}, {0, 0}},     {{-2, 0}, {0, 0}, {0, 0}},     {{0, 0}, {0, 0}, {0, 0}},
        {{3, -4}, {0, 0}, {0, 0}},    {{0, 1}, {0, 0}, {0, 0}},      {{0, 0}, {3, 0}, {0, 4}},
        {{-0.0L, 0}, {3, 1}, {4, 0}}, {{-1, 2}, {1e-20L, 0}, {0, 0}}};
    for (bmx_type type = BMX_F32; type <= BMX_CF64; type++)
        for (int at = 0; at < COUNT_OF(columns); at++)
            for (int n = 1; n <= 3; n++)
                compare_with_lapack(type, n, columns[at]);
}

TEST(random_columns_agree_from_underflow_to_overflow) {
    static const int lengths[] = {1, 2, 5, 256, 257, 258, LONGEST};
    static exact column[LONGEST];
    uint64_t random = 1;
    for (bmx_type type = BMX_F32; type <= BMX_CF64; type++) {
        const long double smallest = is_double(type) ? DBL_MIN : FLT_MIN,
                          largest = is_double(type) ? DBL_MAX : FLT_MAX;
        const long double scales[] = {
            1,        largest / 64,   sqrtl(largest), sqrtl(smallest), smallest * 1e5L,
            smallest, smallest / 1e4L};
        for (int round = 0; round < COUNT_OF(scales) * COUNT_OF(lengths); round++) {
            const long double scale = scales[round % COUNT_OF(scales)];
            for (int at = 0; at < LONGEST; at++) {
                const int64_t bits = (int64_t)next_random(&random);
                column[at] = (exact){scale * bits * 0x1p-63L, scale * (int32_t)bits * 0x1p-31L};
            }
            compare_with_lapack(type, lengths[round / COUNT_OF(scales)], column);
        }
    }
}

/* LAPACK's alpha - beta overflows here. */
TEST(a_finite_beta_has_a_finite_reflector) {
    double column[] = {0x3p1021, 0x4p1021, NAN};
    bmx_mat all;
    assert_ok(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 3, 1, column, 3, &all));
    assert_ok(bmx_larfg(ctx, bmx_row(all, 0), bmx_row(all, 1), bmx_row(all, 2)));
    assert_ok(bmx_free(all));
    assert_near(column[0], -0x5p1021, 1e-15);
    assert_near(column[1], 0.5, 1e-15);
    assert_near(column[2], 1.6, 1e-15);
}

/* Large enough to be made of BLAS calls on a device too. */
TEST(a_reflector_undoes_itself_on_either_side) {
    enum { LENGTH = 30000 };
    for (bmx_side side = BMX_LEFT; side <= BMX_RIGHT; side++) {
        const bmx_mat v = numbered(LENGTH, 1, 1), tau = numbered(1, 1, 0);
        const bmx_mat c = side == BMX_LEFT ? numbered(LENGTH, 3, 1) : numbered(3, LENGTH, 1);
        const bmx_mat x = bmx_block(v, 1, 0, LENGTH - 1, 1),
                      lines = side == BMX_LEFT ? c : bmx_t(c);
        assert_ok(bmx_copy(ctx, bmx_col(lines, 0), v));
        assert_ok(bmx_larfg(ctx, bmx_row(v, 0), x, tau));
        const double before = element(lines, 7, 2);
        assert_ok(bmx_larf(ctx, side, x, bmx_at(tau), c));
        assert_near(element(lines, 0, 0), element(v, 0, 0), 1e-12);
        assert_true(fabs(element(lines, 7, 0)) < 1e-12);
        assert_ok(bmx_larf(ctx, side, x, bmx_at(tau), c));
        assert_near(element(lines, 7, 2), before, 1e-11);
        assert_ok(bmx_free(v) | bmx_free(tau) | bmx_free(c));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_cases_agree),
        cmocka_unit_test(random_columns_agree_from_underflow_to_overflow),
        cmocka_unit_test(a_finite_beta_has_a_finite_reflector),
        cmocka_unit_test(a_reflector_undoes_itself_on_either_side),
    };
    /* The BLAS comes first, so that the LAPACK finds it loaded. */
    for (int at = 1; at < argc; at++)
        if (!(lapack = dlopen(argv[at], RTLD_NOW | RTLD_DEEPBIND))) {
            printf("Bail out! %s\n", dlerror());
            return 1;
        }
    return RUN_ON_BACKEND(tests);
}
