/* A belt carries operands one way between host and device, in order, chunk by chunk through a
 * ring of pinned memory. Copying to or from the ring overlaps the transfers. It never waits. */
#ifndef TRANSFER_BELT_H
#define TRANSFER_BELT_H

#include "device/lane.h"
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
    void *host; /* where the device's copy engine reads or writes */
    bmx_event *event;
    int64_t ring_end;
    bool is_staged, ends_move, may_unload;
} chunk;

enum { CHUNKS = 256 };

typedef struct {
    bool is_up;
    lane *lane;
    void *ring_handle;
    char *ring;
    int64_t ring_bytes, chunk_bytes;
    int64_t ring_taken, ring_freed; /* these and the counts below only grow */

    move current; /* being cut into chunks */
    bool has_current, is_bypassing;
    int64_t row, col, end_col;

    /* A chunk is cut, then sent, arrives, is unloaded if it came down, and is retired. */
    chunk chunks[CHUNKS];
    int64_t cut, sent, arrived, unloaded, retired;
    int64_t moves_delivered;
} belt;

/* Readies an idle belt for about that many bytes on the lane. `guarded_bytes` is the largest
 * guarded group. */
bmx_status belt_prepare(belt *b, lane *l, int64_t bytes, int64_t guarded_bytes);
/* Frees the ring and the events. */
void belt_dismantle(belt *b);

/* Only when !b->has_current. The move is not empty. */
void belt_put(belt *b, const move *m);

/* Does whatever can be done now, and sets *progressed if there was any. */
bmx_status belt_turn(belt *b, bool *progressed);

/* After a failure: waits for what is under way and drops the rest. */
void belt_clear(belt *b);

#endif
