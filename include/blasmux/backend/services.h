/* What the library does for a backend.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_SERVICES_H
#define BLASMUX_BACKEND_SERVICES_H

#include <blasmux/base.h>

#include <stdbool.h>
#include <stddef.h>

/* Records the calling thread's error message and returns `status`. */
typedef bmx_status (*bmx_fail)(bmx_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The function that an object should call by that name, or NULL to leave it. */
typedef void *(*bmx_import_choice)(const char *name, void *current, void *context);

typedef struct bmx_services {
    bmx_fail fail;

    /* The process's cores, within its share as an MPI rank; and that share alone. */
    int (*usable_cores)(void);
    int (*rank_cores)(void);
    /* Calls `work` for each number below `count`, on as many of the pool's threads. Where it can, a
     * number goes to the same thread each time. */
    void (*parallel_for)(void (*work)(const void *context, int64_t number), const void *context,
                         int64_t count);
    /* Whether a write there would have to wait for a new page. */
    bool (*lacks_page)(const void *address);
    /* Provides, on so many threads, pages that are likely to be written. A wrong guess costs only
     * memory. */
    void (*populate_ahead)(void *start, int64_t bytes, int64_t threads);

    /* To be called as soon as a CPU library is loaded, so that fork waits for calls before that
     * library's own handler runs. */
    void (*note_library)(void);
    /* Gives the path of a loaded library that defines the symbol, after skipping so many. */
    bool (*find_definer)(const char *symbol, int skipped, char *path, size_t size);
    /* In the object that holds the address. False, with errno set, if that fails. */
    bool (*rebind_imports)(const void *address, bmx_import_choice choose, void *context);
} bmx_services;

#endif
