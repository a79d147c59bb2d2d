/* The order in which a device's replicas are evicted: outdated ones, then the least recently used.
 * The caller holds the lock of the replica's storage. */
#ifndef MAT_EVICTION_H
#define MAT_EVICTION_H

#include "mat/storage.h"

/* False without memory. */
bool enter_heap(replica *r);
void leave_heap(replica *r);

void touch_replica(replica *r);
/* After a replica has gone out of date, or a loan has ended. */
void lower_keys(storage *s);

/* The first that is neither in use nor on loan, with its storage locked; or NULL. */
replica *lock_victim(const device *d);

#endif
