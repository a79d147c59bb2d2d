/* What the suite knows of each routine. */
#ifndef SUITE_CASES_H
#define SUITE_CASES_H

#include "suite/problem.h"

/* A matrix in a product. */
typedef struct {
    int slot;
    bmx_trans trans;
} factor;

/* C = sum of alpha left right, + beta C. The second term takes conj(alpha) if C is Hermitian. */
typedef struct {
    int terms;
    factor left[2], right[2];
    int64_t inner;
} product;

struct routine_case {
    bmx_operation operation;
    void (*shape)(problem *p);
    product (*product)(const problem *p); /* NULL at level 1 */
    const char *flops;                    /* in a real type, with side=L */
    bmx_structure structure;
    array_kind kind;
    bool conjugates;
    const char *flops_on_the_right;
};

/* NULL for LAPACK's routines: see lapack.h. */
extern const routine_case *const routine_cases[BMX_ROUTINES];

/* Whether BLAS has the call take its beta, or reads its output for another reason. */
bool reads_output(const problem *p);

#endif
