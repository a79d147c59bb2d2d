/* What the router remembers of a device, with made-up times. */
#include "route/history.h"

/* cmocka has its own. */
#undef fail
#include "support.h"

static const workload call = {.variant = BMX_VARIANT(BMX_GEMM, BMX_F64)};

static void try_out(const device *d, double slowdown) {
    for (int at = 0; at < TRIAL_CALLS; at++)
        remember(d, &call, slowdown);
}

static int passes_until_stale(const device *d, double ratio) {
    int passes = 0;
    for (; passes < 10000 && !recall(d, &call).is_stale; passes++)
        pass_over(d, &call, ratio);
    return passes;
}

static void a_bad_trial_is_not_held_against_a_device_for_ever(void **state) {
    static device d = {.number = 0};
    (void)state;
    try_out(&d, 4);
    assert_in_range(passes_until_stale(&d, 1.01), 2, 20);
    assert_true(recall(&d, &call).slowdown == 4 && recall(&d, &call).samples == 0);
    try_out(&d, 0.5);
    assert_true(recall(&d, &call).slowdown == 0.5 && !recall(&d, &call).is_stale);
}

static void repeated_trials_lose_a_fiftieth_of_the_time(void **state) {
    static device d = {.number = 1};
    (void)state;
    for (int trial = 0; trial < 5; trial++) {
        try_out(&d, 2);
        assert_int_equal(passes_until_stale(&d, 2), 50 * TRIAL_CALLS);
    }
}

static void a_very_slow_device_waits_twice_as_long_each_time(void **state) {
    static device d = {.number = 2};
    (void)state;
    for (int trial = 0; trial < 5; trial++) {
        try_out(&d, 100);
        assert_int_equal(passes_until_stale(&d, 100), 255 << trial);
    }
}

static void one_that_the_model_finds_hopeless_is_never_tried(void **state) {
    static device d = {.number = 3};
    (void)state;
    assert_int_equal(passes_until_stale(&d, HOPELESS_RATIO), 10000);
}

static void the_devices_of_one_shape_never_erase_each_other(void **state) {
    static device devices[16];
    (void)state;
    for (int variant = 0; variant < BMX_VARIANTS; variant++)
        for (int is_stored = 0; is_stored < 2; is_stored++)
            for (int at = 0; at < 32; at++) {
                const workload load = {.variant = variant, .sides = {99}, .is_crowded = at & 1};
                devices[at / 2].number = at / 2;
                if (is_stored)
                    assert_true(recall(&devices[at / 2], &load).samples > 0);
                else
                    remember(&devices[at / 2], &load, 2);
            }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_trial_is_not_held_against_a_device_for_ever),
        cmocka_unit_test(repeated_trials_lose_a_fiftieth_of_the_time),
        cmocka_unit_test(a_very_slow_device_waits_twice_as_long_each_time),
        cmocka_unit_test(one_that_the_model_finds_hopeless_is_never_tried),
        cmocka_unit_test(the_devices_of_one_shape_never_erase_each_other)};
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
