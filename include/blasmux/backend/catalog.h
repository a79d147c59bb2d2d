/* What the library knows of the backends that ship with it, before it has loaded them.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_CATALOG_H
#define BLASMUX_BACKEND_CATALOG_H

#include <blasmux/backend/device.h>

typedef struct bmx_catalog_entry {
    const char *name, *alias;
    const char *needs;             /* what to install */
    const char *const *qualifiers; /* worth trying, beside device numbers; ends with NULL */
    bool is_host;
    /* The PCI id of a maker whose cards it serves better than any other backend, or 0. */
    uint32_t own_maker;
    /* For the host: has the loaded libraries' idle threads sleep at once, or spin as they did. One
     * thread at a time calls it. May be NULL. */
    void (*stop_spinning)(bool stops);

    /* The rest is for a device. */
    bmx_speed hoped_for; /* decides when it is worth loading */
    /* False where it surely has no GPU, apart from that maker's (0 for none). It loads nothing. */
    bool (*may_have_gpu)(uint32_t taken_maker);
    /* Why its plugin is not worth loading, or NULL. It may load the driver alone. May be NULL. */
    const char *(*driver_problem)(void);
    /* Patterns for fnmatch: the driver's device files, and the names of its own libraries. */
    const char *device_files, *driver_libraries;
} bmx_catalog_entry;

/* In backends/catalog.c, which is linked into the library. It ends with a name of NULL. */
extern const bmx_catalog_entry bmx_catalog[];
enum { BMX_MAX_CATALOG_ENTRIES = 8 };

#endif
