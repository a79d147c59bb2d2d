/* A staging ring carries operands one way between host and device, in order, chunk by chunk
 * through pinned memory. Copying to or from the ring overlaps the transfers. It never waits. */
#ifndef TRANSFER_RING_H
#define TRANSFER_RING_H

#include "device/queue.h"
#include "transfer/copy_job.h"

/* The most that a run of held moves and the one that ends it may carry. */
#define LARGEST_GROUP_BYTES (64 * MIB)

/* Two views of one shape. What the host's stores is moved. */
typedef struct {
    bmx_operand host, device;
    bool is_guarded; /* a download reaches the host whole or not at all */
    bool is_held;    /* and only together with the next move */
    bool may_bypass; /* the host's side outlasts the transfer, so if pinned it needs no staging */
} move;

typedef struct {
    copy_job copy;
    bmx_region region;
    void *host;   /* where the device's copy engine reads or writes */
    queue *queue; /* that it was sent on */
    bmx_event *event;
    int64_t ring_end;
    bool is_staged, ends_move, may_unload;
} chunk;

enum { CHUNKS = 256 };

typedef struct {
    bool is_up;
    queue *queue;
    void *handle;
    char *memory;
    int64_t capacity, chunk_bytes;
    int64_t taken, freed; /* these and the counts below only grow */

    move current; /* being cut into chunks */
    bool has_current, is_bypassing;
    int64_t row, col, end_col;

    /* A chunk is cut, then sent, arrives, is unloaded if it came down, and is retired. */
    chunk chunks[CHUNKS];
    int64_t cut, sent, arrived, unloaded, retired;
    int64_t moves_delivered;
} ring;

/* Readies an idle ring for about that many bytes on the queue. `guarded_bytes` is the largest
 * guarded group. */
bmx_status ring_prepare(ring *r, queue *q, int64_t bytes, int64_t guarded_bytes);
/* Frees the pinned memory and the events. */
void ring_free(ring *r);

/* Only when !r->has_current. The move is not empty. */
void ring_put(ring *r, const move *m);

/* Does whatever can be done now, and sets *progressed if there was any. */
bmx_status ring_advance(ring *r, bool *progressed);

/* After a failure: waits for what is under way and drops the rest. */
void ring_clear(ring *r);

#endif
