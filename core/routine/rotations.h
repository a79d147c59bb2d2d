/* rotg and rotmg, on operands in host memory. */
#ifndef ROUTINE_ROTATIONS_H
#define ROUTINE_ROTATIONS_H

#include "routine/operand.h"

static inline bmx_operand scalar_operand(void *address, bmx_type type) {
    return dense_operand(address, type, 1, 1, 1);
}

/* a, b, c and s */
void make_rotation(const bmx_operand operands[4]);
/* d1, d2, x1, y1 and the column of five parameters */
void make_modified_rotation(const bmx_operand operands[5]);

#endif
