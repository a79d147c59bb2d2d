/* Runs a call on host arrays, on any device. Nothing of the caller's stays there afterwards. */
#ifndef STREAM_OFFLOAD_H
#define STREAM_OFFLOAD_H

#include "execute/execute.h"

/* Asked when the device has failed for good. It gives a host lane on which the call is then
 * finished, or NULL to let it fail with the output partly written. */
typedef lane *(*rescuer)(void *context, const device *failed);

/* The call is in view form, and its factors are numbers. `rescue` may be NULL. */
bmx_status offload(lane *l, const bmx_call *call, rescuer rescue, void *context);

/* The rest is for this folder. */

typedef struct {
    lane *lane;
    int64_t budget; /* of device memory */
    rescuer rescue;
    void *context;
    lane *host; /* once rescued */
    int waits;  /* for other threads' memory */
    bool is_short_of_memory;
} offloading;

/* Runs a part of the call, retrying with less memory and then being rescued. */
bmx_status offload_part(offloading *o, const bmx_call *call);
/* After a failure, readies the next try or gives the status back. */
bmx_status recover(offloading *o, bmx_status status);
int64_t largest_tile(const offloading *o);

/* The ways to do it. One that fails with *can_retry set has changed nothing that the call reads. */
bmx_status offload_whole(offloading *o, const bmx_call *call);
bmx_status offload_pieces(offloading *o, const bmx_call *call, int64_t elements);
bmx_status offload_tiles(offloading *o, const bmx_call *call, bool *can_retry);
bmx_status offload_in_place(offloading *o, const bmx_call *call);
bool can_work_in_place(const offloading *o, const bmx_call *call);

#endif
