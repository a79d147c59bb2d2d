/* One iteration of each method. Nothing here waits, and a zero divisor gives a step of 0. */
#include "solver/solver.h"

static bmx_status inner(const solver *s, bmx_mat x, bmx_mat y, int result) {
    return bmx_dot(s->ctx, bmx_conj(x), y, s->scalar[result]);
}

static bmx_status ratio(const solver *s, int above, int below, int result) {
    return bmx_divide_or_zero(s->ctx, s->scalar[above], s->scalar[below], s->scalar[result]);
}

static bmx_status multiply(const solver *s, bmx_mat x, bmx_mat y) {
    TRY(apply_operator(s, x, y));
    return s->divisor == 1 ? BMX_OK : bmx_scal(s->ctx, bmx_inv(bmx_real(s->divisor)), y);
}

/* e = e + step direction, and r = r - step image. */
static bmx_status advance(const solver *s, int step, bmx_mat direction, bmx_mat image) {
    TRY(bmx_axpy(s->ctx, bmx_at(s->scalar[step]), direction, s->vector[E]));
    return bmx_axpy(s->ctx, bmx_neg(bmx_at(s->scalar[step])), image, s->vector[R]);
}

/* Exchanging the two views spares a launch. */
static bmx_status renew_rho(solver *s, bmx_mat x, bmx_mat y) {
    const bmx_mat old = s->scalar[RHO];
    s->scalar[RHO] = s->scalar[OLD_RHO];
    s->scalar[OLD_RHO] = old;
    return inner(s, x, y, RHO);
}

/* With no preconditioner the next rho is found at the end, where it gives the residual too. */
static bmx_status iterate_cg(solver *s, bool is_first) {
    const bmx_mat *v = s->vector;
    bmx_mat z;
    s->rho_is_square = s->options.preconditioner == BMX_PRECONDITION_NONE;
    TRY(precondition(s, v[R], &z));
    if (is_first || !s->rho_is_square)
        TRY(renew_rho(s, v[R], z));
    TRY(ratio(s, RHO, OLD_RHO, BETA));
    TRY(bmx_axpby(s->ctx, bmx_real(1), z, is_first ? bmx_real(0) : bmx_at(s->scalar[BETA]), v[P]));
    TRY(multiply(s, v[P], v[Q]));
    TRY(inner(s, v[P], v[Q], CURVATURE));
    TRY(ratio(s, RHO, CURVATURE, ALPHA));
    TRY(advance(s, ALPHA, v[P], v[Q]));
    return s->rho_is_square ? renew_rho(s, v[R], v[R]) : BMX_OK;
}

/* p = r + beta (p - omega q). As alpha = old rho / curvature, beta = rho / (curvature omega). */
static bmx_status renew_direction(const solver *s) {
    const bmx_mat *v = s->vector;
    TRY(ratio(s, RHO, CURVATURE, BETA));
    TRY(ratio(s, BETA, OMEGA, BETA));
    TRY(bmx_axpy(s->ctx, bmx_neg(bmx_at(s->scalar[OMEGA])), v[Q], v[P]));
    return bmx_axpby(s->ctx, bmx_real(1), v[R], bmx_at(s->scalar[BETA]), v[P]);
}

static bmx_status iterate_bicgstab(solver *s, bool is_first) {
    const bmx_mat *v = s->vector;
    bmx_mat z;
    if (is_first)
        TRY(bmx_copy(s->ctx, v[R], v[SHADOW]));
    TRY(inner(s, v[SHADOW], v[R], RHO));
    TRY(is_first ? bmx_copy(s->ctx, v[R], v[P]) : renew_direction(s));
    TRY(precondition(s, v[P], &z));
    TRY(multiply(s, z, v[Q]));
    TRY(inner(s, v[SHADOW], v[Q], CURVATURE));
    TRY(ratio(s, RHO, CURVATURE, ALPHA));
    TRY(advance(s, ALPHA, z, v[Q]));
    TRY(precondition(s, v[R], &z));
    TRY(multiply(s, z, v[T]));
    TRY(inner(s, v[T], v[R], OMEGA));
    TRY(inner(s, v[T], v[T], T_NORM));
    TRY(ratio(s, OMEGA, T_NORM, OMEGA));
    return advance(s, OMEGA, z, v[T]);
}

const method conjugate_gradients = {SHADOW, iterate_cg};
const method stabilized_biconjugate_gradients = {VECTORS, iterate_bicgstab};
