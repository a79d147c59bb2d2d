/* blasmux solve */
#ifndef SOLVE_SOLVE_H
#define SOLVE_SOLVE_H

#include "command.h"

/* Residuals relative to b's norm, from iteration 0 on. */
typedef struct {
    double *residuals;
    int64_t count;
} history;

void plot_convergence(FILE *file, const char *title, const history *h, double tolerance);

#endif
