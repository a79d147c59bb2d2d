/* A LAPACK call's arguments, as its caller gave them. */
#ifndef STANDARD_FORTRAN_H
#define STANDARD_FORTRAN_H

#include "binding/lapack.h"
#include "routine/spectral.h"

typedef struct {
    const lapack_binding *binding;
    void *const *words;
    argument listed[MAX_LAPACK_WORDS];
    void *named[ARGUMENTS]; /* the same words; NULL for one that the routine lacks */
    bmx_args args;
} fortran_call;

/* False for a workspace query, an empty problem or a bad argument. */
bool read_fortran_call(const lapack_binding *b, void *const *words, fortran_call *f,
                       lapack_call *call);

int64_t integer_argument(const fortran_call *f, argument which);
double real_argument(const fortran_call *f, argument which);
/* In the caller's width. */
bmx_operand integers_at(const fortran_call *f, argument which, int64_t count);

/* Has the caller's own LAPACK fill in work(1) and its like, which callers read after a real call
 * too. */
void report_workspace(const fortran_call *f);
/* All but the arrays of the call's operands. */
void give_numbers(const fortran_call *f, const lapack_call *call);

#endif
