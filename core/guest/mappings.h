/* The program's memory, as the system has mapped it. */
#ifndef GUEST_MAPPINGS_H
#define GUEST_MAPPINGS_H

#include "base/numbers.h"

#include <stdbool.h>
#include <stddef.h>

#define HUGE_PAGE (2 * MIB)

typedef struct {
    const char *start, *end;
} byte_range;

static inline bool ranges_meet(byte_range a, byte_range b) {
    return a.start < b.end && b.start < a.end;
}

/* Gives those that hold the pages, or nothing if one is shared, a file's or the main stack. */
byte_range mappings_of(byte_range pages);

/* Whether the page of that address is mapped, and not in memory. */
bool lacks_page(const void *address);
/* Has the system provide them, as a write would, but changes no byte. */
void populate_huge_page(void *start);
/* The same for the whole huge pages in a range that is likely to be written, on so many threads. It
 * keeps to the mapping of `start`, and does nothing unless that is private and anonymous. */
void populate_ahead(void *start, int64_t bytes, int64_t threads);

#endif
