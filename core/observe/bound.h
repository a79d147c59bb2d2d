/* How far each element of a result may lie from the exact one. docs/results.md has the formula. */
#ifndef OBSERVE_BOUND_H
#define OBSERVE_BOUND_H

#include "routine/host.h"

/* The call is on the host, and its outputs hold what they held before it. */
typedef struct {
    const bmx_call *call;
    long double *left[2], *right[2]; /* norms of the rows and columns that meet in a product */
    int64_t inner;                   /* the terms in each of its sums */
    bool may_skip_a_zero;            /* an Inf or NaN may meet a zero that some libraries skip */
} bounds;

typedef struct {
    long double error;
    bool may_overflow;
} bound;

/* False if memory ran out. Free them either way. */
bool make_bounds(const bmx_call *call, bounds *b);
void free_bounds(bounds *b);

bound bound_at(const bounds *b, int slot, int64_t i, int64_t j);

/* For making bounds of other kinds of matrix. */
typedef struct {
    bool has_zero, has_non_finite;
} special_values;

/* |z|^2, or 0 if that is not finite. */
long double finite_square(double complex z, special_values *seen);
/* In place. `squares` may be NULL. */
long double *take_roots(long double *squares, int64_t count);
/* Of the matrix that the operand stands for. NULL if memory ran out. */
long double *row_norms(bmx_operand a, special_values *seen);

#endif
