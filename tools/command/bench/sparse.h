/* A sparse routine or a solver, with its operands. */
#ifndef BENCH_SPARSE_H
#define BENCH_SPARSE_H

#include "bench/bench.h"

typedef struct {
    const bench_request *asked;
    const bmx_csr *a;
    bmx_mat dense; /* A, for dense2csr */
    bmx_mat x, y;  /* x is dense input; a solver's b */
    bmx_csr *made;
    bmx_solver_result solved;
} sparse_trial;

/* Of the latest result, as a share of its bound. Plain loops on the host judge it. */
double sparse_error(const sparse_trial *t);

#endif
