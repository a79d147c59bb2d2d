/* Every level 3 routine on operands ten times the device's memory. */
#include "suite/oracle.h"
#include "suite/ways.h"
#include "support.h"

#include <stdlib.h>

enum { CAP = 1 << 20, ORACLE_LINES = 40 };

static int64_t bytes_moved(void) {
    return bmx_count(BMX_BYTES_UPLOADED) + bmx_count(BMX_BYTES_DOWNLOADED);
}

static double operand_bytes(const problem *p) {
    double elements = 0;
    for (const array *a = p->arrays; a < p->arrays + 3; a++)
        elements += (double)(a->rows * a->cols) / (a->structure ? 2 : 1);
    return elements * (double)size_of(p->args.type);
}

/* One side is short where the routine allows, which keeps the arithmetic within a CPU's reach. */
static void enlarge(problem *p) {
    bmx_args *args = &p->args;
    const bool is_update = p->arrays[BMX_C].structure != BMX_GENERAL;
    int64_t *grown = args->side == BMX_LEFT ? &args->m : &args->n;
    while (operand_bytes(p) < 10.0 * CAP) {
        *grown += 37;
        if (!is_update && !args->side)
            args->m += 29;
        for (int slot = BMX_A; slot <= BMX_C; slot++)
            args->operand[slot].ld = 0;
        shape_problem(p);
    }
    for (array *a = p->arrays; a < p->arrays + 3; a++)
        a->lead = a->ld;
}

static void run_variant(int variant) {
    problem p;
    int number = 5 * variant;
    do
        draw_problem(&p, BMX_ROUTINE_OF(variant), BMX_TYPE_OF(variant), 1, number++, 130);
    while (p.args.alpha.re == 0 || p.data != ORDINARY_DATA);
    enlarge(&p);
    assert_true(fill_problem(&p, true));
    const int64_t before = bytes_moved();
    assert_ok(run_problem(&p, variant % 3 ? BY_CBLAS : BY_MATS, ctx));
    const verdict v = judge_with_guards(&p, (judging){.max_lines = ORACLE_LINES});
    if (v.worst > 1)
        fail_msg("%s: %s", routine_name(p.args.routine, p.args.type), v.text);
    assert_true((double)(bytes_moved() - before) >= operand_bytes(&p));
    assert_in_range(bmx_count(BMX_DEVICE_BYTES_PEAK), 1, CAP);
    free_problem(&p);
}

static void run_routine(void **state) {
    const routine_row *row = *state;
    for (int type = 0; type < 4; type++)
        if (row->names[type])
            run_variant((int)(row - routine_table) * 4 + type);
}

int main(void) {
    struct CMUnitTest tests[BMX_TRSM + 1 - BMX_GEMM];
    for (int at = 0; at < COUNT_OF(tests); at++)
        tests[at] = (struct CMUnitTest){routine_table[BMX_GEMM + at].key, run_routine,
                                        .initial_state = (void *)&routine_table[BMX_GEMM + at]};
    setenv("BLASMUX_DEVICE_MEMORY", "1M", 1);
    return RUN_ON_BACKEND(tests);
}
