/* Device memory, kept for reuse. Beyond 256 MiB, what lies unused for two seconds goes back. */
#ifndef DEVICE_POOL_H
#define DEVICE_POOL_H

#include "device/queue.h"

struct block {
    void *buffer;
    int64_t bytes;
    usage use;
    int64_t idle_since; /* in sweeps */
    uint64_t ticket;    /* while it is parked */
    block *next;
};

/* The queue may write the block at once: its work is ordered after the last owner's. Short of
 * memory, this empties the pool and then evicts Mats. */
bmx_status pool_take(queue *q, int64_t bytes, block **taken);

/* Work that `use` records may still be queued. NULL is allowed. */
void pool_give(device *d, block *b);
/* For a block that only this queue has used since it was taken. */
void pool_give_after(queue *q, block *b);

/* A parked block is idle, but is given to nobody else: it keeps its contents until it is released.
 * No work may be queued on it. Its ticket brings it back, or NULL if it has gone. */
uint64_t pool_park(device *d, block *b);
block *pool_reclaim(device *d, uint64_t ticket);
/* How many more bytes may be parked. */
int64_t pool_parking_room(device *d);

/* What a request really takes. */
int64_t pool_rounded(int64_t bytes);
/* How much could be taken without evicting, as far as we know. */
int64_t pool_available(device *d);
/* Releases the idle blocks. False if there were none. */
bool pool_empty(device *d);

/* `evict` gives back one block of the device, or returns false. */
void pool_set_evictor(bool (*evict)(device *d));

#endif
