/* cuBLAS's trmm can write to another matrix, which is quicker than BLAS's form in place. */
#ifndef HANDWRITTEN_TRMM_H
#define HANDWRITTEN_TRMM_H

#include "compare.h"

/* B = A B so many times, for an upper triangular A, going back and forth between B and `spare`. All
 * are square and whole. Gives the seconds for each; the copy of the result back to B is not timed.
 */
double time_trmm_out_of_place(bmx_mat a, bmx_mat b, bmx_mat spare, int calls);

#endif
