/* The 1-norm of an inverse, by Hager's and Higham's estimator. It takes the same steps as LAPACK's,
 * so that the two agree within rounding. */
#include "lapack/algorithms.h"
#include "routine/host.h"

#include <math.h>

enum { MAX_ITERATIONS = 5 };

typedef struct {
    engine *engine;
    bmx_operand first, second; /* the inverse is that of the first, and then that of the second */
    bmx_operand x, signs;      /* on the host */
    bmx_operand there;
    bmx_operand witness; /* as in lapack_call */
    bool has_overflowed;
} estimator;

/* Multiplies x by the inverse or by its adjoint, and gives the result's 1-norm. */
static double apply(estimator *s, bool is_adjoint) {
    double norm = 0;
    put(s->engine, s->x, s->there);
    solve_triangle(s->engine, 1, is_adjoint ? adjoint(s->second) : s->first, s->there);
    solve_triangle(s->engine, 1, is_adjoint ? adjoint(s->first) : s->second, s->there);
    fetch(s->engine, s->there, s->x);
    for (int64_t i = 0; i < s->x.rows; i++)
        norm += cabs(element_at(&s->x, i, 0));
    s->has_overflowed |= !isfinite(norm);
    return norm;
}

static double keep_witness(const estimator *s, double estimate) {
    if (s->witness.buffer)
        copy_stored(&s->witness, &s->x);
    return estimate;
}

/* x becomes its signs. False if they are real, and those of the last time. */
static bool take_signs(const estimator *s) {
    bool are_new = is_complex(s->x.type);
    for (int64_t i = 0; i < s->x.rows; i++) {
        const double complex value = element_at(&s->x, i, 0);
        const double complex sign = !is_complex(s->x.type) ? (creal(value) >= 0 ? 1 : -1)
                                    : value == 0           ? 1
                                                           : value / cabs(value);
        are_new |= sign != element_at(&s->signs, i, 0);
        set_element(&s->x, i, 0, sign);
        set_element(&s->signs, i, 0, sign);
    }
    return are_new;
}

static int64_t largest_place(const bmx_operand *x) {
    int64_t place = 0;
    for (int64_t i = 1; i < x->rows; i++)
        place = cabs(element_at(x, i, 0)) > cabs(element_at(x, place, 0)) ? i : place;
    return place;
}

/* From column to column of the inverse, for as long as their norms grow. */
static double climb(estimator *s, double estimate) {
    take_signs(s);
    apply(s, true);
    int64_t column = largest_place(&s->x);
    for (int iteration = 2; iteration <= MAX_ITERATIONS; iteration++) {
        const double before = estimate;
        for (int64_t i = 0; i < s->x.rows; i++)
            set_element(&s->x, i, 0, i == column);
        estimate = keep_witness(s, apply(s, false));
        if (!take_signs(s) || estimate <= before)
            break;
        apply(s, true);
        const double complex last = element_at(&s->x, column, 0);
        column = largest_place(&s->x);
        if ((is_complex(s->x.type) ? cabs(last) : creal(last)) ==
            cabs(element_at(&s->x, column, 0)))
            break;
    }
    return estimate;
}

static double estimate(estimator *s) {
    const int64_t n = s->x.rows;
    for (int64_t i = 0; i < n; i++) {
        set_element(&s->x, i, 0, 1 / (double)n);
        set_element(&s->signs, i, 0, 0);
    }
    const double first = apply(s, false);
    if (n == 1)
        return keep_witness(s, first);
    const double climbed = climb(s, first);
    /* This vector finds what the climb is known to miss. */
    for (int64_t i = 0; i < n; i++)
        set_element(&s->x, i, 0, (i % 2 ? -1 : 1) * (1 + (double)i / (double)(n - 1)));
    const double last = 2 * apply(s, false) / (3 * (double)n);
    return last > climbed ? keep_witness(s, last) : climbed;
}

void estimate_inverse_norm(engine *e, lapack_call *call) {
    const bmx_operand a = call->views.operand[BMX_A];
    const bmx_operand l = a.structure ? cholesky_factor(a) : triangle(a, BMX_LOWER, BMX_UNIT);
    const bmx_operand u = a.structure ? adjoint(l) : triangle(a, BMX_UPPER, BMX_NON_UNIT);
    const bool is_plain = call->trans == BMX_NO_TRANS;
    WORKSPACE(here);
    WORKSPACE(there);
    const bmx_operand vectors = borrow_on_host(e, &here, a.type, a.rows, 2);
    estimator s = {e,
                   is_plain ? l : adjoint(u),
                   is_plain ? u : adjoint(l),
                   cols_of(vectors, 0, 1),
                   cols_of(vectors, 1, 1),
                   borrow(e, &there, a.type, a.rows, 1),
                   .witness = dense_operand(call->witness, a.type, a.rows, 1, a.rows)};
    if (e->status != BMX_OK)
        return;
    const double norm = estimate(&s);
    call->inverse_norm = s.has_overflowed ? INFINITY : norm;
}
