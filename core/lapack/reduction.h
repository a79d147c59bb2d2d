/* Reductions of a square matrix to condensed form, by reflectors. The device multiplies the matrix
 * by each reflector and updates it after each panel, and the host does the rest.
 *
 * The two columns of `diagonals`, which is real and on the host, get the main diagonal and the one
 * beside it. The reflectors stay in A as geqrf leaves them, and their taus go to `taus`. */
#ifndef LAPACK_REDUCTION_H
#define LAPACK_REDUCTION_H

#include "lapack/engine.h"

/* A = Q T Q^H, from the lower triangle. Q's reflectors start in row 1. */
void tridiagonalize(engine *e, bmx_operand a, bmx_operand diagonals, bmx_operand taus);

/* A = Q B P^H, with B upper. P's reflectors start in row 1 of A^H, and have the second column of
 * `taus`. */
void bidiagonalize(engine *e, bmx_operand a, bmx_operand diagonals, bmx_operand taus);

/* C = Q C, for the reflectors of `a` that start in row `first`. */
void reflect_back(engine *e, bmx_operand a, int64_t first, bmx_operand taus, bmx_operand c);

#endif
