#include "observe/residual.h"

#include "observe/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { THRESHOLD = 30, MAX_JUDGED_ESTIMATE = 200, VECTORS = 4 };

static entry *permuted(bmx_operand pivots, bool is_backward, entry *v) {
    for (int64_t step = 0; step < pivots.rows; step++) {
        const int64_t i = is_backward ? pivots.rows - 1 - step : step;
        entry *other = &v[(int64_t)creal(element_at(&pivots, i, 0))], held = v[i];
        v[i] = *other;
        *other = held;
    }
    return v;
}

/* v = op(P^T L U) v */
static entry *times_lu(const probe *p, const bmx_operand *operand, bmx_trans trans, entry *v) {
    const bmx_operand a = operand[BMX_A], pivots = operand[BMX_C];
    const bmx_operand l = triangle(cols_of(a, 0, min(a.rows, a.cols)), BMX_LOWER, BMX_UNIT);
    const bmx_operand u = triangle(rows_of(a, 0, l.cols), BMX_UPPER, BMX_NON_UNIT);
    if (trans == BMX_NO_TRANS)
        return permuted(pivots, true, times(p, l, times(p, u, v)));
    return times(p, with_trans(u, trans),
                 times(p, with_trans(l, trans), permuted(pivots, false, v)));
}

/* v = op(Q) v. It keeps the 2-norm, so the sum of the squares stays too. */
static entry *times_q(bmx_operand a, bmx_operand taus, bool is_adjoint, entry *v) {
    for (int64_t step = 0; step < taus.rows; step++) {
        const int64_t j = is_adjoint ? step : taus.rows - 1 - step;
        const double complex tau = element_at(&taus, j, 0);
        entry sum = v[j], change = {0};
        for (int64_t i = j + 1; i < a.rows; i++)
            add_product(&sum, conj(element_at(&a, i, j)), v[i]);
        add_product(&change, is_adjoint ? -conj(tau) : -tau, sum);
        change.square = 0;
        for (int64_t i = j; i < a.rows; i++)
            add_product(&v[i], i == j ? 1 : element_at(&a, i, j), change);
    }
    return v;
}

/* v = op(A) v, for the matrix of a system whose factors the operands hold. */
static entry *times_system(const probe *p, const bmx_operand *operand, bmx_trans trans, entry *v) {
    const bmx_operand a = operand[BMX_A];
    if (!is_mirrored(&a))
        return a.structure ? times(p, with_trans(a, trans), v) : times_lu(p, operand, trans, v);
    return times(p, cholesky_factor(a), times(p, adjoint(cholesky_factor(a)), v));
}

/* Of the first `count` entries. Infinite if one is not finite. */
static double distance(const probe *p, const entry *left, const entry *right, int64_t count) {
    long double error = 0, size = 0;
    for (int64_t i = 0; i < count; i++) {
        const long double re = left[i].re - right[i].re, im = left[i].im - right[i].im;
        error += re * re + im * im;
        size += left[i].square + right[i].square;
    }
    return error == 0 ? 0 : isfinite(error) ? (double)(sqrtl(error / size) / p->unit) : INFINITY;
}

static double factor_error(const probe *p, const bmx_operand *before, const bmx_operand *after) {
    return distance(p, times(p, before[BMX_A], left_x(p)),
                    times_system(p, after, BMX_NO_TRANS, right_x(p)), p->length);
}

static double solve_error(const probe *p, const bmx_operand *before, const lapack_call *call) {
    const bmx_operand *after = call->views.operand;
    return distance(p, times(p, before[BMX_B], left_x(p)),
                    times_system(p, after, call->trans, times(p, after[BMX_B], right_x(p))),
                    p->length);
}

/* A stable method keeps one of X A - I and A X - I small. */
static double inverse_error(const probe *p, const bmx_operand *before, bmx_operand inverse) {
    times(p, inverse, times_system(p, before, BMX_NO_TRANS, left_x(p)));
    times_system(p, before, BMX_NO_TRANS, times(p, inverse, right_x(p)));
    return fmin(distance(p, p->left, p->x, inverse.rows),
                distance(p, p->right, p->x, inverse.rows));
}

static double qr_error(const probe *p, bmx_operand a, const bmx_operand *after) {
    const bmx_operand qr = after[BMX_A], taus = after[BMX_C];
    times_q(qr, taus, false, times(p, triangle(qr, BMX_UPPER, BMX_NON_UNIT), right_x(p)));
    const double error = distance(p, times(p, a, left_x(p)), p->right, a.rows);
    times_q(qr, taus, true, times_q(qr, taus, false, left_x(p)));
    return fmax(error, distance(p, p->left, p->x, a.rows));
}

static double q_error(const probe *p, const bmx_operand *before, const lapack_call *call) {
    const int slot = call->views.routine == BMX_ORGQR ? BMX_A : BMX_B;
    const bmx_operand result = call->views.operand[slot];
    if (slot == BMX_B)
        times(p, before[BMX_B], left_x(p));
    else
        memset(left_x(p) + result.cols, 0, (size_t)(p->length - result.cols) * sizeof *p->x);
    times_q(before[BMX_A], before[BMX_C], call->trans != BMX_NO_TRANS, p->left);
    return distance(p, p->left, times(p, result, right_x(p)), p->length);
}

/* A tall system's residual is orthogonal to its columns. */
static double least_squares_error(const probe *p, const bmx_operand *before, bmx_operand b) {
    const bmx_operand a = before[BMX_A];
    times(p, rows_of(before[BMX_B], 0, a.rows), left_x(p));
    times(p, a, times(p, rows_of(b, 0, a.cols), right_x(p)));
    if (a.rows > a.cols) {
        times(p, adjoint(a), p->left);
        times(p, adjoint(a), p->right);
    }
    return distance(p, p->left, p->right, p->length);
}

static void substitute(bmx_operand t, entry *v) {
    for (int64_t step = 0; step < t.rows; step++) {
        const int64_t j = t.uplo == BMX_LOWER ? step : t.rows - 1 - step;
        entry solved = {0};
        add_product(&solved, t.diag == BMX_UNIT ? 1 : 1 / element_at(&t, j, j), v[j]);
        for (int64_t i = first_row(&t, j); i < end_row(&t, j); i++)
            add_product(&v[i], -element_at(&t, i, j), solved);
        v[j] = solved;
    }
}

/* The estimate is a lower bound, and LAPACK's tests allow it to be 30 times too small. */
static double estimate_error(const probe *p, const lapack_call *call) {
    const bmx_operand a = call->views.operand[BMX_A];
    const bmx_operand l = a.structure ? cholesky_factor(a) : triangle(a, BMX_LOWER, BMX_UNIT);
    const bmx_operand u = a.structure ? adjoint(l) : triangle(a, BMX_UPPER, BMX_NON_UNIT);
    long double norm = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        long double sum = 0;
        memset(p->left, 0, (size_t)p->length * sizeof *p->left);
        p->left[j].re = 1;
        substitute(call->trans == BMX_NO_TRANS ? l : adjoint(u), p->left);
        substitute(call->trans == BMX_NO_TRANS ? u : adjoint(l), p->left);
        for (int64_t i = 0; i < a.rows; i++)
            sum += hypotl(p->left[i].re, p->left[i].im);
        norm = fmaxl(norm, sum);
    }
    const double ratio = (double)(call->inverse_norm / norm);
    return isfinite(call->inverse_norm) ? fmax(ratio / 2, 1 / ratio / THRESHOLD) : -1;
}

static double error_of(const probe *p, const bmx_operand *before, const lapack_call *call) {
    const bmx_operand *after = call->views.operand;
    if (is_spectral(&call->views))
        return spectral_error(p, before, call);
    switch (call->views.routine) {
    case BMX_GETRF:
    case BMX_POTRF:
        return factor_error(p, before, after);
    case BMX_GESV:
    case BMX_POSV:
        return fmax(factor_error(p, before, after), solve_error(p, before, call));
    case BMX_GETRI:
    case BMX_POTRI:
    case BMX_TRTRI:
        return inverse_error(p, before, after[BMX_A]);
    case BMX_GEQRF:
        return qr_error(p, before[BMX_A], after);
    case BMX_ORGQR:
    case BMX_ORMQR:
        return q_error(p, before, call);
    case BMX_GELS:
        return least_squares_error(p, before, after[BMX_B]);
    case BMX_GECON:
    case BMX_POCON:
        return after[BMX_A].rows <= MAX_JUDGED_ESTIMATE ? estimate_error(p, call) : -1;
    default:
        return solve_error(p, before, call);
    }
}

/* Whether any element of the inputs is not finite, or one of the outputs is near overflow. */
static bool is_beyond_range(const bmx_call *before, const lapack_call *after) {
    const double largest = is_double(before->type) ? 0x1p900 : 0x1p90;
    for (int at = 0; at < 2 * BMX_ARRAYS; at++) {
        const bool is_input = at < BMX_ARRAYS;
        const bmx_operand a = is_input ? input_part(&(lapack_call){.views = *before}, at)
                                       : after->views.operand[at - BMX_ARRAYS];
        for (int64_t j = 0; j < a.cols; j++)
            for (int64_t i = first_row(&a, j); i < end_row(&a, j); i++) {
                const double size = cabs(element_at(&a, i, j));
                if (is_input ? !(size < largest) || (size > 0 && size < 1 / largest)
                             : isfinite(size) && size > largest)
                    return true;
            }
    }
    return false;
}

/* getrs and potrs divide by a zero pivot without a word. */
static bool has_zero_pivot(const bmx_call *before) {
    const bmx_operand *a = &before->operand[BMX_A];
    bool is_found = false;
    for (int64_t i = 0;
         (before->routine == BMX_GETRS || before->routine == BMX_POTRS) && i < a->rows; i++)
        is_found |= element_at(a, i, i) == 0;
    return is_found;
}

double residual_of(const bmx_call *before, const lapack_call *after) {
    const bmx_operand *a = &before->operand[BMX_A], *b = &before->operand[BMX_B];
    const int64_t order = max(a->rows, a->cols), length = max(order, b->cols);
    entry *all = (after->info == 0 && !after->refusal) || before->routine == BMX_GETRF
                     ? calloc(VECTORS * (size_t)length, sizeof *all)
                     : NULL;
    if (!all)
        return -1;
    const probe p = {all,
                     all + length,
                     all + 2 * length,
                     all + 3 * length,
                     length,
                     THRESHOLD * (double)order * epsilon_of(a->type)};
    for (int64_t i = 0; i < length; i++)
        p.x[i] = (entry){probe_element(i), 0, probe_element(i) * probe_element(i)};
    const double error = error_of(&p, before->operand, after);
    free(all);
    if (is_spectral(before))
        return error;
    return error > 1 && (is_beyond_range(before, after) || has_zero_pivot(before)) ? -1 : error;
}
