/* When to look at the residual, when to restart, and what to call the end. */
#include "solver/solver.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LONGEST_STRETCH = 16, EARLY_ITERATIONS = 16 };

bmx_solver_options bmx_solver_defaults(void) {
    return (bmx_solver_options){.relative_tolerance = 1e-6,
                                .max_iterations = 1000,
                                .preconditioner = BMX_PRECONDITION_DIAGONAL};
}

typedef struct {
    solver s;
    const method *method;
    bmx_mat b, x;
    double goal;
    bmx_solver_result *result;
} progress;

static bmx_status norm_of(const solver *s, bmx_mat x, double *norm) {
    TRY(bmx_nrm2(s->ctx, x, s->scalar[NORM]));
    return read_sizes(s->scalar[NORM], norm);
}

static bmx_status find_true_residual(const progress *p, bmx_mat x, double *norm) {
    const solver *s = &p->s;
    TRY(apply_operator(s, x, s->vector[R]));
    TRY(bmx_axpby(s->ctx, bmx_real(1), p->b, bmx_real(-1), s->vector[R]));
    return norm_of(s, s->vector[R], norm);
}

static bool is_told_to_stop(const progress *p, double residual) {
    const bmx_solver_options *options = &p->s.options;
    return options->callback &&
           options->callback(p->result->iterations, residual, options->callback_data);
}

/* Looking at the residual makes a device wait, so do so less often while the goal is far off at
 * the mean rate so far, and never overshoot by more than a sixteenth. */
static int64_t next_stretch(const progress *p, int64_t done, double reduction, double wanted) {
    const int64_t left = p->s.options.max_iterations - p->result->iterations;
    if (p->s.options.callback || strncmp(bmx_ran_on(p->s.ctx), "cpu:", 4) == 0)
        return 1;
    const double ahead =
        reduction < 1 ? (double)done * log(wanted / reduction) / log(reduction) : INFINITY;
    return max(1,
               min(min(left, done / LONGEST_STRETCH), (int64_t)fmin(LONGEST_STRETCH, ahead / 4)));
}

static bool has_broken_down(const progress *p, const double *sizes) {
    const solver *s = &p->s;
    return sizes[s->scalar[RHO].offset] == 0 || sizes[CURVATURE] == 0 ||
           (p->method->vectors > SHADOW && sizes[OMEGA] == 0);
}

/* Ratios of subnormal numbers are noise, and would spoil what has been gained. */
static bool has_underflowed(const solver *s, const double *sizes) {
    return sizes[NORM] < 0.5 && fmin(sizes[s->scalar[RHO].offset], sizes[CURVATURE]) <
                                    (is_double(s->scalars.type) ? DBL_MIN : FLT_MIN);
}

/* The methods square the size of A's products, so a huge or tiny A must be scaled. One product with
 * r, of norm 1, tells. A power of 2 changes no rounding, and A's diagonal has scaled it already. */
static bmx_status choose_divisor(solver *s) {
    const int limit = (is_double(s->scalars.type) ? DBL_MAX_EXP : FLT_MAX_EXP) / 4;
    bmx_mat z;
    double size;
    if (s->options.preconditioner == BMX_PRECONDITION_DIAGONAL)
        return BMX_OK;
    TRY(precondition(s, s->vector[R], &z));
    TRY(apply_operator(s, z, s->vector[Q]));
    TRY(norm_of(s, s->vector[Q], &size));
    if (size > 0 && isfinite(size) && magnitude(ilogb(size)) > limit)
        s->divisor = ldexp(1, ilogb(size));
    return BMX_OK;
}

static bmx_status read_scalars(const solver *s, double sizes[SCALARS]) {
    if (!s->rho_is_square)
        TRY(bmx_nrm2(s->ctx, s->vector[R], s->scalar[NORM]));
    TRY(read_sizes(s->scalars, sizes));
    if (!s->rho_is_square)
        return BMX_OK;
    /* Beyond these limits the square may have overflowed, or lost its terms. */
    const double limit = is_double(s->scalars.type) ? 0x1p450 : 0x1p30;
    sizes[NORM] = sqrt(sizes[s->scalar[RHO].offset]);
    return sizes[NORM] > 1 / limit && sizes[NORM] < limit ? BMX_OK
                                                          : norm_of(s, s->vector[R], &sizes[NORM]);
}

/* Iterates on r / `scale` until the method's own residual meets the goal or is too small to follow,
 * which it gives as BMX_SOLVE_CONVERGED, or until it cannot go on. */
static bmx_status find_correction(progress *p, double scale, bmx_outcome *end) {
    solver *s = &p->s;
    double sizes[SCALARS] = {1};
    TRY(bmx_scal(s->ctx, bmx_inv(bmx_real(scale)), s->vector[R]));
    TRY(bmx_fill(s->ctx, bmx_real(0), s->vector[E]));
    if (p->result->iterations == 0)
        TRY(choose_divisor(s));
    *end = 0;
    for (int64_t done = 0; !*end;) {
        for (int64_t left = next_stretch(p, done, sizes[NORM], p->goal / scale); left > 0; left--) {
            TRY(p->method->iterate(s, done++ == 0));
            p->result->iterations++;
        }
        TRY(read_scalars(s, sizes));
        *end = is_told_to_stop(p, scale * sizes[NORM])              ? BMX_SOLVE_STOPPED
               : !isfinite(sizes[NORM] + sizes[CURVATURE])          ? BMX_SOLVE_NOT_FINITE
               : scale * sizes[NORM] <= p->goal                     ? BMX_SOLVE_CONVERGED
               : has_broken_down(p, sizes)                          ? BMX_SOLVE_BROKE_DOWN
               : has_underflowed(s, sizes)                          ? BMX_SOLVE_CONVERGED
               : p->result->iterations == s->options.max_iterations ? BMX_SOLVE_OUT_OF_ITERATIONS
                                                                    : 0;
    }
    return BMX_OK;
}

/* Takes x + (scale / divisor) e for x, unless that is not finite. */
static bmx_status correct(progress *p, double scale, bmx_outcome *end) {
    const solver *s = &p->s;
    double norm;
    TRY(bmx_axpby(s->ctx, bmx_real(1), p->x, bmx_real(scale / s->divisor), s->vector[E]));
    TRY(find_true_residual(p, s->vector[E], &norm));
    if (!isfinite(norm)) {
        *end = BMX_SOLVE_NOT_FINITE;
        return BMX_OK;
    }
    p->result->residual = norm;
    return bmx_copy(s->ctx, s->vector[E], p->x);
}

/* The method starts again from x where the estimate has drifted from the true residual, or where a
 * breakdown came after some gain, or so late that rounding is its likely cause. */
static bmx_status iterate_to_goal(progress *p) {
    bmx_solver_result *result = p->result;
    bmx_outcome end = !isfinite(result->residual + result->b_norm) ? BMX_SOLVE_NOT_FINITE
                      : is_told_to_stop(p, result->residual)       ? BMX_SOLVE_STOPPED
                                                                   : 0;
    while (!end && result->residual > p->goal && result->iterations < p->s.options.max_iterations) {
        const double scale = result->residual;
        const int64_t early = result->iterations + EARLY_ITERATIONS;
        TRY(find_correction(p, scale, &end));
        TRY(correct(p, scale, &end));
        if (end == BMX_SOLVE_CONVERGED ||
            (end == BMX_SOLVE_BROKE_DOWN &&
             (result->residual < scale / 2 || result->iterations > early)))
            end = 0;
    }
    result->outcome =
        isfinite(result->residual) && isfinite(result->b_norm) && result->residual <= p->goal
            ? BMX_SOLVE_CONVERGED
        : end ? end
              : BMX_SOLVE_OUT_OF_ITERATIONS;
    return BMX_OK;
}

static bmx_status check_options(const bmx_solver_options *o) {
    for (int at = 0; at < COUNT_OF(o->reserved); at++)
        REFUSE_IF(o->reserved[at] != 0, "options did not start from bmx_solver_defaults");
    REFUSE_IF(!(o->relative_tolerance >= 0 && o->absolute_tolerance >= 0 &&
                isfinite(o->relative_tolerance + o->absolute_tolerance)),
              "the tolerances are %g and %g, but must be finite and not negative",
              o->relative_tolerance, o->absolute_tolerance);
    REFUSE_IF(o->max_iterations < 0, "max_iterations is %ld, which is negative", o->max_iterations);
    REFUSE_IF(o->preconditioner < BMX_PRECONDITION_NONE || o->preconditioner > BMX_PRECONDITION_OWN,
              "preconditioner is %d, which is no bmx_preconditioner", o->preconditioner);
    REFUSE_IF(o->preconditioner == BMX_PRECONDITION_OWN && !o->precondition,
              "the preconditioner is BMX_PRECONDITION_OWN, but precondition is NULL");
    return BMX_OK;
}

static bmx_status check_system(const progress *p) {
    const bmx_operator *a = &p->s.a;
    const bmx_csr_parts sparse = bmx_csr_parts_of(a->csr);
    const int64_t rows = a->csr ? sparse.rows : a->dense.rows,
                  cols = a->csr ? sparse.cols : a->dense.cols;
    int ready;
    TRY(blame("b", bmx_poll(p->b, &ready)));
    TRY(blame("x", bmx_poll(p->x, &ready)));
    if (!a->csr && !a->apply)
        TRY(blame("a", bmx_poll(a->dense, &ready)));
    REFUSE_IF(p->b.cols != 1 || p->x.cols != 1 || p->x.rows != p->b.rows,
              "b is %ld x %ld and x is %ld x %ld, but they must be vectors of one length",
              p->b.rows, p->b.cols, p->x.rows, p->x.cols);
    REFUSE_IF(!a->apply && (rows != cols || rows != p->b.rows),
              "a is %ld x %ld, but must be square, with b's %ld rows", rows, cols, p->b.rows);
    REFUSE_IF(!is_floating(p->b.type) || p->x.type != p->b.type ||
                  (!a->apply && (a->csr ? sparse.values : a->dense).type != p->b.type),
              "a, b and x must all have the same one of BLAS's four types");
    return check_options(&p->s.options);
}

/* A product that changes nothing is refused where the real ones would be, or if x overlaps A. */
static bmx_status try_operator(const progress *p) {
    const solver *s = &p->s;
    if (s->a.apply || (s->a.csr && bmx_csr_parts_of(s->a.csr).values.storage != p->x.storage))
        return BMX_OK;
    if (s->a.csr)
        return bmx_spmv(s->ctx, BMX_NO_TRANS, bmx_real(0), s->a.csr, s->vector[E], bmx_real(1),
                        p->x);
    return bmx_gemv(s->ctx, bmx_real(0), s->a.dense, s->vector[E], bmx_real(1), p->x);
}

static bmx_status run(progress *p) {
    solver *s = &p->s;
    bmx_solver_result *result = p->result;
    TRY(check_system(p));
    TRY(make_workspace(s, p->method, p->b, p->x));
    if (s->own_b.storage) {
        TRY(bmx_copy(s->ctx, p->b, s->own_b));
        p->b = s->own_b;
    }
    TRY(try_operator(p));
    TRY(norm_of(s, p->b, &result->b_norm));
    if (s->options.preconditioner == BMX_PRECONDITION_DIAGONAL && result->b_norm != 0)
        TRY(take_diagonal(s, &result->zero_row));
    p->goal = fmax(s->options.relative_tolerance * result->b_norm, s->options.absolute_tolerance);
    result->residual = result->b_norm;
    if (s->options.has_guess && result->b_norm != 0) {
        TRY(bmx_copy(s->ctx, p->x, s->vector[E]));
        TRY(find_true_residual(p, s->vector[E], &result->residual));
    } else {
        TRY(bmx_fill(s->ctx, bmx_real(0), p->x));
        TRY(bmx_copy(s->ctx, p->b, s->vector[R]));
    }
    return iterate_to_goal(p);
}

static bmx_mat as_column(bmx_mat vector) {
    return vector.cols != 1 && vector.rows == 1 ? bmx_t(vector) : vector;
}

static bmx_status solve(const method *how, bmx_ctx *ctx, const bmx_operator *a, const bmx_mat *b,
                        const bmx_mat *x, const bmx_solver_options *options,
                        bmx_solver_result *result) {
    progress p = {{ctx, *a, .options = options ? *options : bmx_solver_defaults(), .divisor = 1},
                  how,
                  as_column(*b),
                  as_column(*x),
                  .result = result};
    REFUSE_IF(!result, "result is NULL");
    *result = (bmx_solver_result){.zero_row = -1};
    const bmx_status status = run(&p);
    free_workspace(&p.s);
    return status;
}

bmx_status bmx_cg(bmx_ctx *ctx, bmx_operator a, bmx_mat b, bmx_mat x,
                  const bmx_solver_options *options, bmx_solver_result *result) {
    return blame(__func__, solve(&conjugate_gradients, ctx, &a, &b, &x, options, result));
}

bmx_status bmx_bicgstab(bmx_ctx *ctx, bmx_operator a, bmx_mat b, bmx_mat x,
                        const bmx_solver_options *options, bmx_solver_result *result) {
    return blame(__func__,
                 solve(&stabilized_biconjugate_gradients, ctx, &a, &b, &x, options, result));
}
