/* Judges LAPACK's results as its own tests do, by residual, but on a random vector: so it takes a
 * few passes over each matrix. It shares no arithmetic with the algorithms. */
#ifndef OBSERVE_RESIDUAL_H
#define OBSERVE_RESIDUAL_H

#include "routine/lapack.h"

/* The residual as a share of its bound, which is 30 n epsilon of the terms' size. Both calls are on
 * the host. Negative where nothing can be said: the input is not finite, `info` says that there is
 * no result, it overflowed, an estimate is of an order above 200, or memory ran out. */
double residual_of(const bmx_call *before, const lapack_call *after);

#endif
