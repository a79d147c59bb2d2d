/* Whether the program has changed a range of its memory. Linux write-protects the whole pages in
 * it, and notes a write with no signal or thread. The partial pages at its ends are compared with
 * copies.
 *
 * The caller holds keep_lock. No two watches may have a whole page in common. */
#ifndef KEEP_WATCH_H
#define KEEP_WATCH_H

#include "guest/mappings.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

extern pthread_mutex_t keep_lock;

typedef struct {
    byte_range bytes, pages;
    char *ends;  /* NULL unless it is watching */
    int64_t era; /* of the descriptors */
} watch;

/* Before the rest, and without that lock. */
void begin_watching(void);
/* False, after one notice, where the system cannot do it. */
bool can_watch(void);

/* False unless the memory is private and anonymous. `before_adding` is called before a mapping that
 * was not watched becomes so, since the watches that once lay there would then seem intact. */
bool start_watch(watch *w, byte_range bytes, void (*before_adding)(byte_range mapping));
/* Of a part that can be read. When in doubt, it has. */
bool has_changed(const watch *w, byte_range part);
/* The same for all the whole pages, which need not be there any more. */
bool have_pages_changed(const watch *w);
/* Whether a write to them has cost the program a fault. Unmapped pages no longer tell. */
bool was_rewritten(const watch *w);
void end_watch(watch *w);

/* What an object is to call in place of that import, or NULL. It needs no lock. */
void *watch_import(const char *name, void *current, void *context);

#endif
