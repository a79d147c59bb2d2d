/* The solvers compute through the public API alone. */
#ifndef SOLVER_SOLVER_H
#define SOLVER_SOLVER_H

#include "base/error.h"
#include "base/numbers.h"

#include <blasmux.h>

/* A method solves (A / divisor) e = r for a correction e, from an r of norm 1, so that no product
 * of norms can overflow or underflow. The last two are BiCGStab's alone. */
enum { E, R, P, Q, Z, DIAGONAL, SHADOW, T, VECTORS };

/* The first is the residual's norm. A zero among the next three is a breakdown. */
enum { NORM, RHO, CURVATURE, OMEGA, OLD_RHO, ALPHA, BETA, T_NORM, SCALARS };

typedef struct {
    bmx_ctx *ctx;
    bmx_operator a;
    bmx_solver_options options;
    bmx_mat vector[VECTORS], scalars, scalar[SCALARS];
    double divisor;     /* of A, in the methods: a power of 2, and 1 unless A is huge or tiny */
    bmx_mat own_b;      /* if x shares b's storage, so that they may be the very same Mat */
    bool rho_is_square; /* of r's norm, whenever an iteration has ended */
} solver;

typedef struct {
    int vectors;
    /* `is_first`: r is new, and e is 0. */
    bmx_status (*iterate)(solver *s, bool is_first);
} method;

extern const method conjugate_gradients, stabilized_biconjugate_gradients;

/* Refuses what does not fit in memory. Free it whatever the status. */
bmx_status make_workspace(solver *s, const method *how, bmx_mat b, bmx_mat x);
void free_workspace(const solver *s);

bmx_status apply_operator(const solver *s, bmx_mat x, bmx_mat y);
/* Gives x itself, or the vector Z with the preconditioner applied to x. */
bmx_status precondition(const solver *s, bmx_mat x, bmx_mat *result);
/* Fills the vector DIAGONAL. It refuses a zero there, and gives its row. */
bmx_status take_diagonal(const solver *s, int64_t *zero_row);
/* The moduli of a short column's elements. It waits. */
bmx_status read_sizes(bmx_mat column, double *sizes);

#endif
