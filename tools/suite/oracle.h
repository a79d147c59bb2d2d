/* Judges a result by plain loops in long double. docs/results.md gives the bound. */
#ifndef SUITE_ORACLE_H
#define SUITE_ORACLE_H

#include "suite/cases.h"

#include <math.h>

typedef struct {
    double worst;              /* error as a share of its bound; above 1 is a failure */
    long double largest_bound; /* of the elements that were judged */
    char text[256];            /* about the worst */
} verdict;

typedef struct {
    bool empty_index_is_zero; /* CBLAS's iamax gives 0 where the others give -1 */
    int64_t max_lines;        /* if not 0, judge only so many rows and columns of a product */
} judging;

/* Compares the arrays' `now` with what their `before` should have become. */
verdict judge_outputs(const problem *p, judging how);
/* Also fails a change to anything else. */
verdict judge_with_guards(const problem *p, judging how);

/* The rest is for the oracle's own files. */

/* For a sum of `terms` products whose magnitudes add up to at most `size`. `spread` is what an
 * underflow on the way may be multiplied by. */
long double error_bound(const problem *p, long double terms, long double size, long double spread);
void compare(verdict *v, int64_t i, int64_t j, exact found, exact expected, long double bound);

void judge_level1(const problem *p, judging how, verdict *v);
void judge_product(const problem *p, judging how, verdict *v);
void judge_helper(const problem *p, verdict *v);
void judge_rotation(const problem *p, verdict *v);
/* Whether the reference returns from this call at once. */
bool changes_nothing(const problem *p);

static inline exact exact_of(bmx_factor f) {
    return (exact){f.re, f.im};
}

static inline exact add(exact a, exact b) {
    return (exact){a.re + b.re, a.im + b.im};
}

static inline exact multiply(exact a, exact b) {
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline exact conjugate(exact a) {
    return (exact){a.re, -a.im};
}

static inline bool is_finite(exact a) {
    return isfinite(a.re) && isfinite(a.im);
}

static inline bool is_zero(exact a) {
    return a.re == 0 && a.im == 0;
}

static inline long double modulus(exact a) {
    return sqrtl(a.re * a.re + a.im * a.im);
}

#endif
