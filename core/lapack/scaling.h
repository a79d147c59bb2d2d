/* A spectral call works on a copy of A, whose size is near enough to 1 for any method. */
#ifndef LAPACK_SCALING_H
#define LAPACK_SCALING_H

#include "lapack/engine.h"

/* Multiplies `a` by a power of two, and gives that. It refuses the call if `a` is not finite. */
double scale_to_unity(engine *e, lapack_call *call, bmx_operand a);

/* The values are on the host. */
void unscale(const engine *e, bmx_operand values, double scale);

static inline bool goes_well(const engine *e, const lapack_call *call) {
    return e->status == BMX_OK && !call->refusal;
}

#endif
