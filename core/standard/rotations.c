/* rotg and rotmg work on a few numbers, so they run where they are called. */
#include "routine/rotations.h"
#include "observe/observe.h"
#include "standard/entry.h"

void standard_rotg(bmx_type type, void *a, void *b, void *c, void *s) {
    const bmx_operand operands[] = {scalar_operand(a, type), scalar_operand(b, type),
                                    scalar_operand(c, real_type(type)), scalar_operand(s, type)};
    make_rotation(operands);
    observe_scalar(BMX_ROTG, type);
}

void standard_rotmg(bmx_type type, void *d1, void *d2, void *x1, const void *y1, void *param) {
    const bmx_operand operands[] = {scalar_operand(d1, type), scalar_operand(d2, type),
                                    scalar_operand(x1, type), scalar_operand((void *)y1, type),
                                    dense_operand(param, type, 5, 1, 5)};
    make_modified_rotation(operands);
    observe_scalar(BMX_ROTMG, type);
}
