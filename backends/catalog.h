/* What the library knows of the backends that ship with it before it has loaded them. */
#ifndef BACKENDS_CATALOG_H
#define BACKENDS_CATALOG_H

#include <blasmux/backend.h>

typedef struct {
    const char *name, *alias;
    const char *needs;             /* what to install */
    const char *const *qualifiers; /* worth trying, beside device numbers; ends with NULL */
    bmx_speed hoped_for;           /* decides when it is worth loading */
    /* False where it surely has no GPU. It loads nothing, and is NULL for the host. */
    bool (*may_have_gpu)(void);
    /* Why its plugin is not worth loading, or NULL. It may load the driver alone. May be NULL. */
    const char *(*driver_problem)(void);
} catalog_entry;

/* The first is the host's. */
enum { CATALOG_SIZE = 3 };
extern const catalog_entry catalog[CATALOG_SIZE];

#endif
