#ifndef BASE_COUNTERS_H
#define BASE_COUNTERS_H

#include <blasmux/context.h>

void count(bmx_counter counter, int64_t change);

/* The bytes that the calling thread's calls have moved so far. */
typedef struct {
    int64_t uploaded, downloaded;
    int64_t spared; /* were on the device already */
} traffic;

void count_spared(int64_t bytes);

traffic thread_traffic(void);
/* What another thread moved for this one. */
void add_thread_traffic(traffic more);

#endif
