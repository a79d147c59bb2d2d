/* Memory that lies idle goes back to the device. Runs on the faulty backend. */
#include "support.h"

#include <stdlib.h>
#include <unistd.h>

enum { MATS = 40, ROWS = 1 << 20, MAT_MIB = 8, KEPT_MIB = 256, PATIENCE = 600 };

static int64_t held_mib(void) {
    return faulty_device()->held_bytes >> 20;
}

static void use_and_free(void) {
    bmx_mat mats[MATS];
    for (bmx_mat *mat = mats; mat < mats + MATS; mat++) {
        assert_ok(bmx_new(BMX_F64, BMX_COL_MAJOR, ROWS, 1, mat));
        assert_ok(bmx_fill(ctx, bmx_real(2), bmx_row(*mat, 0)));
    }
    assert_true(held_mib() >= (int64_t)MATS * MAT_MIB);
    for (bmx_mat *mat = mats; mat < mats + MATS; mat++)
        assert_ok(bmx_free(*mat));
}

TEST(an_idle_pool_shrinks_each_time_and_spares_what_is_in_use) {
    bmx_mat in_use = numbered(4, 4, 1);
    assert_ok(bmx_scal(ctx, bmx_real(2), in_use));
    const int64_t staging = held_mib();
    for (int round = 0; round < 2; round++) {
        use_and_free();
        for (int tenths = 0; tenths < PATIENCE && held_mib() > staging + KEPT_MIB + 1; tenths++)
            usleep(100000);
        assert_in_range(held_mib() - staging, KEPT_MIB - MAT_MIB, KEPT_MIB + 1);
    }
    assert_equal(element(in_use, 3, 2), 2 * number_at(3, 2, 1));
    assert_ok(bmx_free(in_use));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_pool_shrinks_each_time_and_spares_what_is_in_use)};
    /* A pool keeps at most a quarter of the device even while it is busy. */
    setenv("FAULTY_MEMORY", "8e9", 1);
    return RUN_ON_BACKEND(tests);
}
