/* Sparse matrices to time, in double precision with 32-bit indices. */
#ifndef SUITE_MATRICES_H
#define SUITE_MATRICES_H

#include <blasmux.h>

typedef enum { POISSON, POWER_LAW } matrix_kind;

/* POISSON is the seven-point stencil on the largest cube of at most `rows` points. POWER_LAW has
 * random columns, in rows of which one in n has more than 2 n / 3 entries. */
bmx_status generate_matrix(matrix_kind kind, int64_t rows, bmx_csr **made);
/* With its arrays. */
void free_generated(bmx_csr *a);

#endif
