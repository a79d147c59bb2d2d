/* A lane is a device's queue, used by one thread at a time, and the means to order work on it. */
#ifndef DEVICE_LANE_H
#define DEVICE_LANE_H

#include "device/device.h"
#include "guest/caller.h"

/* All the work that a lane held at some moment. The zero ticket stands for none. */
typedef struct {
    lane *lane;
    int64_t serial;
} ticket;

enum { REMEMBERED_LANES = 8 };

struct lane {
    device *device;
    bmx_queue *queue;
    int number;
    atomic_int holders;
    bool is_adopted;       /* its queue is the program's own */
    const void *untouched; /* a buffer to watch: NULL once a call may have written it */
    caller_state *caller;  /* on the host, where the thread's own state is suspended; or NULL */
    _Atomic int64_t issued, finished;
    pthread_mutex_t lock;              /* of the next four */
    bmx_event *following;              /* for waiting on other lanes */
    ticket followed[REMEMBERED_LANES]; /* what it waits for already */
    bmx_event *polled;
    int64_t polled_serial;
    lane *next, *next_idle;
};

/* Opens the device if need be. A lane is given back only once its work has finished. */
bmx_status lane_take(device *d, lane **taken);
void lane_give(lane *l);
/* For an open host device: a lane of the caller's own, which takes no lock and no memory. */
bmx_status lane_on_host(device *d, lane *l);

/* For a lane that the program can see. Whoever took or holds it releases it, and the last to do so
 * waits for it and gives it back. */
lane *lane_hold(lane *l);
void lane_release(lane *l);
/* Makes a lane that was just taken use the program's queue, until it is released. */
bmx_status lane_adopt(lane *l, void *handle);

bmx_status lane_finish(lane *l);

bool vendor_can_run(const lane *l, const bmx_vendor_call *call);
bmx_status lane_run_vendor(lane *l, const bmx_vendor_call *call);
bmx_status lane_run_kernel(lane *l, const bmx_call *call);

ticket lane_ticket(lane *l);
/* Holds the lane's later work until the ticket's is done. */
bmx_status lane_follow(lane *l, ticket earlier);
/* Never waits. */
bmx_status ticket_poll(ticket t, bool *is_done);

/* The queued work that touches one buffer. */
typedef struct {
    ticket written, read;
    bool has_other_readers;
} usage;

bmx_status order_read(lane *l, const usage *use);
bmx_status order_write(lane *l, const usage *use);
void note_read(lane *l, usage *use);
void note_write(lane *l, usage *use);

#endif
