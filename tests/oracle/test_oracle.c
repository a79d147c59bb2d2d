/* rotg and rotmg reach no backend, so their errors are planted here rather than by the faulty one.
 */
#include "suite/oracle.h"
#include "suite/ways.h"
#include "support.h"

#include <float.h>

static void plant_in(bmx_routine routine, bmx_type type, int number) {
    const long double four_bounds =
        4.0L * (is_complex(type) ? 2 : 1) * (2 + 2) * (is_double(type) ? DBL_EPSILON : FLT_EPSILON);
    problem p;
    draw_problem(&p, routine, type, 1, number, 0);
    p.data = ORDINARY_DATA;
    assert_true(fill_problem(&p, true));
    assert_ok(run_problem(&p, BY_FORTRAN, ctx));
    assert_true(judge_with_guards(&p, (judging){0}).worst <= 1);
    const array *numbers = &p.arrays[BMX_C];
    exact first = get_number(numbers, numbers->now, numbers->lead);
    first.re += four_bounds * modulus(first);
    put_number(numbers, numbers->now, numbers->lead, first);
    assert_true(judge_with_guards(&p, (judging){0}).worst > 1);
    free_problem(&p);
}

TEST(four_bounds_in_a_rotation_fail) {
    for (int number = 0; number < 50; number++)
        for (bmx_type type = BMX_F32; type <= BMX_CF64; type++) {
            plant_in(BMX_ROTG, type, number);
            if (!is_complex(type))
                plant_in(BMX_ROTMG, type, number);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(four_bounds_in_a_rotation_fail)};
    return RUN_ON_BACKEND(tests);
}
