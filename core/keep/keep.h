/* Under BLASMUX_KEEP, copies of the caller's matrices stay on the device between standard calls.
 * While no call holds one, it is parked in the pool, which may release it at any time. */
#ifndef KEEP_KEEP_H
#define KEEP_KEEP_H

#include "device/pool.h"
#include "routine/call.h"

/* Once for each standard call, before it is routed. Gives the bytes that a device would be spared,
 * counting a first upload as shared among the calls that have read the matrix. */
double note_operands(const bmx_call *call);

typedef struct {
    struct array *array; /* NULL if the operand is not kept */
    bmx_operand copy;
    bool is_current; /* else the call uploads what it reads to there */
} held_copy;

typedef struct {
    held_copy of[BMX_ARRAYS];
    int64_t bytes;
} held_copies;

/* They take at most `room` bytes. The queue's work is ordered after their last use. */
void hold_copies(queue *q, const bmx_call *call, int64_t room, held_copies *held);
/* Once the device has finished. `is_complete`: it did the whole call, and the results are home. */
void release_copies(const held_copies *held, bool is_complete);

#endif
