/* A caller's own LAPACK function. libblasmux-lapack has the symbols, and nothing else: an object
 * that imports one is given a thunk with its binding, as for BLAS. */
#ifndef BINDING_LAPACK_H
#define BINDING_LAPACK_H

#include "binding/binding.h"
#include "routine/lapack.h"

typedef struct {
    bmx_function own, bound;
    /* A call whose matrices have fewer elements goes straight to `own`. */
    const _Atomic uint64_t *_Atomic max_elements;
    binding *blas; /* the same caller's, for panels */
    int variant;
    atomic_int integer_size; /* 0 until it has been probed */
} lapack_binding;

/* Generated. The symbols are sorted by name. */
extern const bmx_function bound_lapack[BMX_VARIANTS];
extern const standard_symbol lapack_symbols[];
extern const int lapack_symbol_count;

/* NULL if we do not export it. */
const standard_symbol *lapack_symbol_called(const char *name);

/* NULL once there are no more. The loader's lock keeps callers apart. */
void *lapack_thunk_for(bmx_function own, binding *blas, int variant);

/* Calls the function with nothing to do, the first time. 0 if it does not answer as LAPACK. */
int lapack_integer_size(lapack_binding *b);

/* For a call of the exported symbol. `next` is the next definition in the global scope, or NULL. */
BMX_API lapack_binding *bmx_private_bind_lapack(const char *name, void *next);
/* In libblasmux-lapack, which it marks: that definition. */
BMX_API void *bmx_private_next_lapack(const char *name);
#define LAPACK_LIBRARY_MARK "bmx_private_next_lapack"

static inline double lapack_handle(const lapack_binding *b) {
    return handle_of((const void *)b);
}

static inline lapack_binding *lapack_binding_in(double handle) {
    lapack_binding *b;
    memcpy((void *)&b, &handle, sizeof handle);
    return b;
}

#endif
