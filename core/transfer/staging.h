/* A staging ring each way. There are only a few such pairs, which bounds the pinned memory. */
#ifndef TRANSFER_STAGING_H
#define TRANSFER_STAGING_H

#include "transfer/ring.h"

typedef struct {
    device *device;
    bool is_taken;
    ring up, down;
} staging;

/* Waits while all are in use, so a thread may hold only one. */
staging *staging_take(device *d);
/* After a failure, what the rings still hold is dropped. */
void staging_give(staging *s, bmx_status outcome);
bool staging_is_held(void);

/* Returns once the copies are in the queue. */
bmx_status upload(queue *q, const move *moves, int count);
/* Returns once the host has the elements. */
bmx_status download(queue *q, const move *moves, int move_count);

#endif
