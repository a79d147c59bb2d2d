/* The backends that ship with the library. */
#ifndef DEVICE_CATALOG_H
#define DEVICE_CATALOG_H

#include <blasmux/backend.h>

#include <string.h>

/* By its name or alias; NULL for a plugin from elsewhere. */
static inline const bmx_catalog_entry *catalog_entry_called(const char *name) {
    const bmx_catalog_entry *entry = bmx_catalog;
    while (entry->name && strcmp(name, entry->name) != 0 && strcmp(name, entry->alias) != 0)
        entry++;
    return entry->name ? entry : NULL;
}

static inline const char *host_backend_name(void) {
    const bmx_catalog_entry *entry = bmx_catalog;
    while (!entry->is_host)
        entry++;
    return entry->name;
}

#endif
