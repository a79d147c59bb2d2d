#include "suite/oracle.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long double error_bound(const problem *p, long double terms, long double size, long double spread) {
    const bool is_wide = is_double(p->arrays[BMX_C].type) && p->args.routine != BMX_SDSDOT;
    const long double epsilon = is_wide ? DBL_EPSILON : FLT_EPSILON;
    const long double tiniest = is_wide ? DBL_TRUE_MIN : FLT_TRUE_MIN;
    return (is_complex(p->args.type) ? 2 : 1) * (terms + 2) *
           (epsilon * size + tiniest * (1 + spread));
}

void compare(verdict *v, int64_t i, int64_t j, exact found, exact expected, long double bound) {
    const long double error = modulus((exact){found.re - expected.re, found.im - expected.im});
    double share = is_finite(found) == is_finite(expected) ? 0 : INFINITY;
    if (is_finite(found) && is_finite(expected) && error > 0)
        share = bound > 0 ? (double)(error / bound) : INFINITY;
    if (bound > v->largest_bound)
        v->largest_bound = bound;
    if (share <= v->worst)
        return;
    v->worst = share;
    if (found.im == 0 && expected.im == 0)
        snprintf(v->text, sizeof v->text, "element (%lld, %lld) is %.17Lg, not %.17Lg within %.3Lg",
                 (long long)i, (long long)j, found.re, expected.re, bound);
    else
        snprintf(v->text, sizeof v->text,
                 "element (%lld, %lld) is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi within %.3Lg",
                 (long long)i, (long long)j, found.re, found.im, expected.re, expected.im, bound);
}

bool changes_nothing(const problem *p) {
    const bmx_args *args = &p->args;
    const bmx_operation op = p->routine->operation;
    const bool adds_nothing = is_zero(exact_of(args->alpha));
    if (!p->routine->product)
        return ((op == BMX_OP_AXPY || op == BMX_OP_REFLECT) && adds_nothing) ||
               (op == BMX_OP_SCAL && p->arrays[BMX_C].ld <= 0);
    const bool is_empty_sum = p->routine->product(p).inner == 0;
    if (is_empty_sum && p->arrays[BMX_C].kind == VECTOR_ARRAY)
        return true;
    return (adds_nothing || is_empty_sum) && args->beta.re == 1 && args->beta.im == 0;
}

verdict judge_outputs(const problem *p, judging how) {
    verdict v = {.worst = 0};
    for (int64_t at = 0; at < member_count(p) && !changes_nothing(p); at++) {
        const problem member = member_of(p, at);
        if (p->routine->operation == BMX_OP_SCALAR)
            judge_rotation(p, &v);
        else if (routine_table[p->args.routine].form == FORM_HELPER)
            judge_helper(p, &v);
        else
            (p->routine->product ? judge_product : judge_level1)(&member, how, &v);
    }
    return v;
}

/* The first element that differs though it is no output, or -1. */
static int64_t first_trespass(const array *a, bool is_written) {
    const size_t size = (size_t)size_of(a->type);
    bool *may_change = calloc((size_t)a->total, sizeof *may_change);
    if (!may_change)
        return 0;
    for (int64_t j = 0; is_written && j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (locate(a, i, j) >= 0)
                may_change[locate(a, i, j)] = true;
    const size_t end = array_bytes(a) / size;
    size_t at = 0;
    while (at < end && (may_change[at % (size_t)a->total] ||
                        memcmp(a->now + at * size, a->before + at * size, size) == 0))
        at++;
    free(may_change);
    return at < end ? (int64_t)at : -1;
}

verdict judge_with_guards(const problem *p, judging how) {
    verdict v = judge_outputs(p, how);
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const array *a = &p->arrays[slot];
        const bool is_intact = !a->kind || memcmp(a->now, a->before, array_bytes(a)) == 0;
        const int64_t place =
            is_intact ? -1 : first_trespass(a, a->is_output && !changes_nothing(p));
        if (place >= 0) {
            v.worst = INFINITY;
            snprintf(v.text, sizeof v.text, "a guard value or input was written: %s[%lld]",
                     a->is_output ? "output" : "input", (long long)(place - a->lead));
        }
    }
    return v;
}
