/* LAPACK's standard entrance, past the short cut. */
#ifndef STANDARD_LAPACK_H
#define STANDARD_LAPACK_H

#include "binding/lapack.h"

/* `words` are the caller's arguments. Queries, bad arguments and empty problems reach the caller's
 * own function untouched, with nothing of ours held: its xerbla may never return. */
void standard_lapack(lapack_binding *b, void *const words[MAX_LAPACK_WORDS]);

#endif
