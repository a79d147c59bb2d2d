/* A caller's own LAPACK function. libblasmux-lapack has the symbols, and nothing else: an object
 * that imports one is given a thunk with its binding, as for BLAS. */
#ifndef BINDING_LAPACK_H
#define BINDING_LAPACK_H

#include "binding/binding.h"

/* The arguments of the longest routine, and its hidden lengths. */
enum { MAX_LAPACK_WORDS = 16 };

typedef struct {
    bmx_function own, bound;
    /* A call whose matrices have fewer elements goes straight to `own`. */
    const _Atomic uint64_t *_Atomic max_elements;
    binding *blas; /* the same caller's, for panels */
    int variant;
    atomic_int integer_size; /* 0 until it has been probed */
} lapack_binding;

/* Generated. The symbols are sorted by name. */
extern const bmx_function bound_lapack[BMX_ROUTINES];
extern const standard_symbol lapack_symbols[];
extern const int lapack_symbol_count;

/* NULL if we do not export it. */
const standard_symbol *lapack_symbol_called(const char *name);

/* NULL once there are no more. The loader's lock keeps callers apart. */
void *lapack_thunk_for(bmx_function own, binding *blas, int variant);

/* Calls the function with nothing to do, the first time. 0 if it does not answer as LAPACK. */
int lapack_integer_size(lapack_binding *b);

/* Words past the routine's own are ignored. */
static inline void call_with_words(bmx_function function, void *const w[MAX_LAPACK_WORDS]) {
    typedef void *word;
    ((void (*)(word, word, word, word, word, word, word, word, word, word, word, word, word, word,
               word, word))function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                     w[10], w[11], w[12], w[13], w[14], w[15]);
}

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
