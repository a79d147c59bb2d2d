/* Scaling by powers of two, which keeps an algorithm away from overflow and underflow. */
#ifndef LAPACK_SCALING_H
#define LAPACK_SCALING_H

#include "lapack/engine.h"

/* Brings the size of `a` near enough to 1 for any method, and gives the factor. It refuses the call
 * if `a` is not finite. */
double scale_to_unity(engine *e, lapack_call *call, bmx_operand a);
/* The same, but only where it is badly scaled, and no further down than need be, so that its small
 * elements stay too. It refuses none. */
double scale_if_extreme(engine *e, const lapack_call *call, bmx_operand a);

/* The values are on the host. */
void unscale_values(const engine *e, bmx_operand values, double scale);
/* Of a system whose A and B were scaled so. `b` has X in its first n rows, and then residuals. */
void unscale_solution(engine *e, bmx_operand b, int64_t n, double a_scale, double b_scale);

static inline bool goes_well(const engine *e, const lapack_call *call) {
    return e->status == BMX_OK && !call->refusal;
}

#endif
