/* A belt each way. There are only a few, which bounds the pinned memory. */
#ifndef TRANSFER_CONVEYOR_H
#define TRANSFER_CONVEYOR_H

#include "transfer/belt.h"

typedef struct {
    device *device;
    bool is_taken;
    belt up, down;
} conveyor;

/* Waits while all are in use, so a thread may hold only one. */
conveyor *conveyor_take(device *d);
/* After a failure, what the belts still hold is dropped. */
void conveyor_give(conveyor *c, bmx_status outcome);
bool conveyor_is_held(void);

/* Returns once the copies are queued on the lane. */
bmx_status upload(lane *l, const move *moves, int count);
/* Returns once the host has the elements. */
bmx_status download(lane *l, const move *moves, int move_count);

#endif
