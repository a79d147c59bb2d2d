/* blasmux solve */
#ifndef SOLVE_SOLVE_H
#define SOLVE_SOLVE_H

#include "command.h"

#include <blasmux/solver.h>

/* Residuals relative to b's norm, from iteration 0 on. */
typedef struct {
    double *residuals;
    int64_t count;
} history;

void plot_convergence(FILE *file, const char *title, const history *h, double tolerance);

/* A sentence or two on a solve that did not converge. */
void advise(FILE *file, const bmx_csr *a, bool is_cg, const bmx_solver_result *result);

#endif
