/* What the loader would have bound a name to, had libblasmux not been there. It searches the global
 * scope, and then, breadth first, the object that dlopen was asked for and all that this needs. */
#ifndef BINDING_SCOPE_H
#define BINDING_SCOPE_H

#include "binding/symbols.h"
#include "elf/object.h"

/* The loaded objects, as one of them sees them. */
typedef struct {
    const object_list *all;
    int object, ours, our_lapack; /* places in that list; the last is -1 if it is not loaded */
    int first_new;                /* of the objects that are being loaded */
    int *local, local_count;
} scope;

/* Whether libblasmux is in the global scope, where it can displace another library. */
bool is_global(void);
/* Whether each object that is loaded calls us before its constructors run. */
bool hears_of_loads(void);

/* The scope of the program at first. Free `local`. */
scope open_scope(const object_list *all);
/* It reads every object, so it needs the loader's lock. */
void find_our_lapack(scope *s);
void move_scope(scope *s, int object);

/* libblasmux, libblasmux-lapack or the drop-in. */
bool is_part_of_blasmux(const elf_object *object);

/* Whether a jump slot with that value is still waiting for its first call. */
bool is_unbound(const elf_object *object, const char *name, const void *current);
/* What the loader would bind the name to now, where libblasmux is not global. NULL for an object
 * that links it. */
void *function_in_scope(scope *s, const char *name);

/* False where an object before the one at that place defines the name. */
bool reaches(const scope *s, int place, const char *name);

/* NULL if that is the drop-in's, or nobody's. */
void *displaced_function(scope *s, const char *name);

/* The same for one of OpenBLAS's extensions, which a caller that links blasmux does not take from
 * another BLAS. */
void *displaced_extension(scope *s, const char *name);

/* OpenBLAS calls its own controls by name. This gives the object's own where it would get ours. */
void *displaced_control(const scope *s, const char *name);

/* As displaced_function, for a name of libblasmux-lapack's. An earlier library of the global scope
 * then stays loaded, since the loader would have kept it for the object. */
void *displaced_lapack(scope *s, const char *name);

/* As displaced_function, for each variant. True if the exported symbols serve just these, and
 * always will. */
bool find_own_functions(scope *s, spelling spelled, bmx_function own[BMX_VARIANTS]);
void find_exported_functions(spelling spelled, bmx_function own[BMX_VARIANTS]);

#endif
