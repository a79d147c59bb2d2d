/* A binding is a caller's own BLAS: the functions that the loader would have given it under one
 * spelling, and their conventions. Every standard call arrives with one. A default binding has no
 * functions, and serves callers that have no BLAS but blasmux. */
#ifndef BINDING_BINDING_H
#define BINDING_BINDING_H

#include "binding/symbols.h"

#include <stdatomic.h>
#include <string.h>

#define HIDDEN __attribute__((visibility("hidden")))

enum { MAX_BINDINGS = 64 };

/* A small call may go straight to `function`. An entry point or a stub makes a quick check on its
 * sides, and a bound function an exact one on its multiplications. Limits of 0 close it. The quick
 * check is open only for the spelling's usual conventions. */
typedef struct {
    volatile uint64_t largest_side;
    volatile bmx_function function;
    _Atomic uint64_t max_products;
    volatile bool is_fortran; /* else it is CBLAS's */
} shortcut;

typedef struct binding {
    struct binding *_Atomic ready; /* the one that takes its calls; NULL before the first */
    shortcut cuts[BMX_VARIANTS];   /* the stubs know its offset */
    bmx_family family;
    const bmx_function *own; /* by variant; never NULL itself */
    bool is_opaque;          /* its conventions are not known, so calls pass untouched */
    spelling spelling;
    int number;
} binding;

/* The one binding with those functions, by variant. NULL once there are too many. */
binding *binding_with(spelling spelled, const bmx_function *own);
binding *default_binding(spelling spelled);

/* These stand for whatever the exported symbols serve, which is found at their first call. */
HIDDEN extern binding exported[SPELLINGS];
/* A copy of that binding's short cuts, at a fixed address. */
HIDDEN extern shortcut inlined_cuts[SPELLINGS][BMX_VARIANTS];

/* Has the exported symbols look again, if they have no library yet. `preferred` may be NULL. */
void renew_exported(spelling spelled, binding *preferred);

/* We hold on to a library that we have used, and cannot if dlclose has chosen to unload it. So
 * inside the loader, calls pass straight to one that we have not used. */
bool must_leave_library_alone(void);

/* Learns the conventions, which calls the library. */
binding *prepare_binding(binding *b);

/* `cuts` is by variant, or NULL to close them all. */
void set_shortcuts(binding *b, const shortcut *cuts);
void close_all_shortcuts(void);

/* A binding travels in a floating-point register; see thunks.S. */
static inline double handle_of(const binding *b) {
    double handle;
    memcpy(&handle, (const void *)&b, sizeof handle);
    return handle;
}

static inline binding *ready_binding(double handle) {
    binding *b;
    memcpy((void *)&b, &handle, sizeof handle);
    binding *ready = atomic_load_explicit(&b->ready, memory_order_acquire);
    return __builtin_expect(ready != NULL, 1) ? ready : prepare_binding(b);
}

#endif
