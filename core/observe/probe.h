/* Matrices on the host times one random vector, in long double. */
#ifndef OBSERVE_PROBE_H
#define OBSERVE_PROBE_H

#include "routine/host.h"
#include "routine/lapack.h"

/* `square` is the sum of the squares of the terms that made it, which cannot cancel. */
typedef struct {
    long double re, im, square;
} entry;

typedef struct {
    entry *x, *left, *right, *spare; /* each as long as the longest side */
    int64_t length;
    long double unit; /* the bound's factor */
} probe;

void add_product(entry *sum, double complex factor, entry x);

/* v = a v, for the matrix that `a` stands for, with zeros after it. */
entry *times(const probe *p, bmx_operand a, entry *v);

/* Each makes its vector a copy of x. */
entry *left_x(const probe *p);
entry *right_x(const probe *p);

/* In spectral_residual.c. As a share of the bound; negative if nothing can be said. */
double spectral_error(const probe *p, const bmx_operand *before, const lapack_call *call);

#endif
