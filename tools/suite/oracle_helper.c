/* The routines on whole matrices that BLAS lacks. */
#include "suite/oracle.h"

static exact old_entry(const array *a, int64_t i, int64_t j) {
    return get_number(a, a->before, locate(a, i, j));
}

static exact new_entry(const array *a, int64_t i, int64_t j) {
    return get_number(a, a->now, locate(a, i, j));
}

static exact rounded_for(const array *a, exact value) {
    _Alignas(double) char room[2 * sizeof(double)];
    put_number(a, room, 0, value);
    return get_number(a, room, 0);
}

static exact source_of(const problem *p, int64_t i, int64_t j) {
    const array *a = &p->arrays[BMX_A];
    if (p->args.transa == BMX_TRANS || p->args.transa == BMX_CONJ_TRANS)
        return p->args.transa == BMX_TRANS ? old_entry(a, j, i) : conjugate(old_entry(a, j, i));
    return old_entry(a, i, p->args.routine == BMX_CSRDIAG ? i : j);
}

static void judge_sum_at(const problem *p, int64_t i, int64_t j, verdict *v) {
    const array *c = &p->arrays[BMX_C];
    const exact alpha = exact_of(p->args.alpha), beta = exact_of(p->args.beta), zero = {0, 0};
    const exact first = is_zero(alpha) ? zero : multiply(alpha, source_of(p, i, j));
    const exact second = is_zero(beta) ? zero : multiply(beta, old_entry(c, i, j));
    compare(v, i, j, new_entry(c, i, j), add(first, second),
            error_bound(p, 2, modulus(first) + modulus(second), 0));
}

/* What a finite number gives over an infinite one is not promised. */
static void judge_quotient_at(const problem *p, int64_t i, int64_t j, verdict *v) {
    const exact x = old_entry(&p->arrays[BMX_A], i, j), y = old_entry(&p->arrays[BMX_B], i, j);
    const long double square = y.re * y.re + y.im * y.im;
    const exact expected = multiply(x, (exact){y.re / square, -y.im / square});
    if (!isinf(square))
        compare(v, i, j, new_entry(&p->arrays[BMX_C], i, j), expected,
                error_bound(p, 2, modulus(expected), 1 / sqrtl(square)));
}

static void judge_elements(const problem *p, verdict *v) {
    const array *a = &p->arrays[BMX_A], *c = &p->arrays[BMX_C];
    for (int64_t j = 0; j < c->cols; j++)
        for (int64_t i = 0; i < c->rows; i++)
            if (p->routine->operation == BMX_OP_UPDATE)
                judge_sum_at(p, i, j, v);
            else if (p->routine->operation == BMX_OP_DIVIDE)
                judge_quotient_at(p, i, j, v);
            else if (locate(c, i, j) >= 0)
                compare(v, i, j, new_entry(c, i, j),
                        a->kind ? rounded_for(c, source_of(p, i, j)) : exact_of(p->args.alpha), 0);
}

static void judge_norm(const problem *p, verdict *v) {
    const array *a = &p->arrays[BMX_A];
    const bool by_rows = p->routine->operation == BMX_OP_NORM_INF;
    const bool sums = p->routine->operation != BMX_OP_NORM_MAX;
    const int64_t length = by_rows ? a->cols : a->rows;
    long double norm = 0;
    for (int64_t line = 0; line < (by_rows ? a->rows : a->cols); line++) {
        long double sum = 0;
        for (int64_t at = 0; at < length; at++) {
            sum = (sums ? sum : 0) +
                  modulus(by_rows ? old_entry(a, line, at) : old_entry(a, at, line));
            norm = sum > norm || isnan(sum) ? sum : norm;
        }
    }
    compare(v, 0, 0, new_entry(&p->arrays[BMX_C], 0, 0), (exact){norm, 0},
            error_bound(p, sums ? length : 1, norm, 0));
}

static void judge_reflector(const problem *p, int64_t j, verdict *v) {
    const array *x = &p->arrays[BMX_A], *alphas = &p->arrays[BMX_B], *taus = &p->arrays[BMX_C];
    const exact alpha = old_entry(alphas, j, 0);
    const long double terms = x->rows + 8;
    long double squares = alpha.im * alpha.im;
    for (int64_t i = 0; i < x->rows; i++)
        squares += powl(modulus(old_entry(x, i, j)), 2);
    const bool is_identity = squares == 0;
    const long double beta =
        is_identity ? alpha.re : -copysignl(sqrtl(squares + alpha.re * alpha.re), alpha.re);
    compare(v, 0, j, new_entry(alphas, j, 0), (exact){beta, 0},
            error_bound(p, terms, fabsl(beta), 0));
    if (!isfinite(beta))
        return;
    const exact step = {alpha.re - beta, alpha.im};
    const long double square = is_identity ? 1 : powl(modulus(step), 2);
    const exact tau = is_identity ? step : (exact){-step.re / beta, -step.im / beta};
    compare(v, 0, j, new_entry(taus, j, 0), tau, is_identity ? 0 : error_bound(p, terms, 1, 0));
    for (int64_t i = 0; i < x->rows; i++) {
        const exact entry =
            multiply(old_entry(x, i, j), (exact){step.re / square, -step.im / square});
        compare(v, 1 + i, j, new_entry(x, i, j), entry, error_bound(p, terms, modulus(entry), 0));
    }
}

/* On the right, a row of C meets the conjugate of v. */
static exact reflector_entry(const problem *p, int64_t at) {
    const exact entry = at == 0 ? (exact){1, 0} : old_entry(&p->arrays[BMX_A], at - 1, 0);
    return p->args.side == BMX_RIGHT ? conjugate(entry) : entry;
}

static void judge_reflection(const problem *p, int64_t line, verdict *v) {
    const array *c = &p->arrays[BMX_C];
    const bool is_left = p->args.side == BMX_LEFT;
    const int64_t length = is_left ? c->rows : c->cols;
    const exact minus_tau = {-p->args.alpha.re, -p->args.alpha.im};
    exact dot = {0, 0};
    long double size = 0;
    for (int64_t at = 0; at < length; at++) {
        const exact term = multiply(conjugate(reflector_entry(p, at)),
                                    is_left ? old_entry(c, at, line) : old_entry(c, line, at));
        dot = add(dot, term);
        size += modulus(term);
    }
    for (int64_t at = 0; at < length; at++) {
        const int64_t i = is_left ? at : line, j = is_left ? line : at;
        const exact weight = multiply(minus_tau, reflector_entry(p, at));
        compare(v, i, j, new_entry(c, i, j), add(old_entry(c, i, j), multiply(weight, dot)),
                error_bound(p, length + 7, modulus(old_entry(c, i, j)) + modulus(weight) * size,
                            modulus(weight)));
    }
}

void judge_helper(const problem *p, verdict *v) {
    const bmx_operation op = p->routine->operation;
    if (bmx_operations[op].kind == BMX_ELEMENTWISE)
        judge_elements(p, v);
    else if (bmx_operations[op].kind == BMX_MATRIX_NORM)
        judge_norm(p, v);
    else
        for (int64_t at = 0; at < (p->args.side == BMX_RIGHT ? p->args.m : p->args.n); at++)
            (op == BMX_OP_REFLECT ? judge_reflection : judge_reflector)(p, at, v);
}
