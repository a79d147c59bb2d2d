/* Tridiagonal and bidiagonal problems, which a LAPACK on the CPU solves. */
#ifndef LAPACK_CONDENSED_H
#define LAPACK_CONDENSED_H

#include "lapack/engine.h"

typedef struct cpu_lapack {
    bmx_function beside; /* any function of the library */
    const char *prefix, *suffix;
    int integer_size;
} cpu_lapack;

/* For Mats, whose program may have none: liblapack.so.3. */
bmx_status load_system_lapack(const cpu_lapack **loaded);

/* All arrays are real, on the host and without gaps. The two columns of `diagonals` are the main
 * one and the one beside it, and are destroyed. Vectors may be NO_OPERAND. A failure sets the
 * call's refusal. */

/* Gives the number of values that are in the range. */
int64_t solve_tridiagonal(engine *e, lapack_call *call, const spectral_options *options,
                          bmx_operand diagonals, bmx_operand values, bmx_operand vectors);
/* The matrix is upper. It takes both sets of vectors or none. */
void solve_bidiagonal(engine *e, lapack_call *call, bmx_operand diagonals, bmx_operand values,
                      bmx_operand u, bmx_operand vt);

#endif
