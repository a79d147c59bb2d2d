#include "device/lane.h"

#include "device/gate.h"
#include "routine/call.h"

#include <stdlib.h>
#include <string.h>

static bmx_status make_queue(void *context) {
    lane *l = context;
    return l->device->backend->queues.new_queue(l->device->handle, &l->queue);
}

static bmx_status make_lane(device *d, lane **made) {
    lane *l = calloc(1, sizeof *l);
    if (!l)
        return no_host_memory();
    l->device = d;
    const bmx_status status =
        device_status(d, d->info.is_host ? make_queue(l) : call_driver(make_queue, l, FIRST_USE));
    if (status != BMX_OK) {
        free(l);
        return status;
    }
    l->holders = 1;
    pthread_mutex_init(&l->lock, NULL);
    LOCKED(&d->lock);
    l->next = d->lanes;
    l->number = l->next ? l->next->number + 1 : 0;
    d->lanes = *made = l;
    return BMX_OK;
}

static lane *pop_idle(device *d) {
    LOCKED(&d->lock);
    lane *l = d->idle_lanes;
    d->idle_lanes = l ? l->next_idle : NULL;
    return l;
}

bmx_status lane_take(device *d, lane **taken) {
    TRY(device_open(d));
    return (*taken = pop_idle(d)) ? BMX_OK : make_lane(d, taken);
}

void lane_give(lane *l) {
    device *d = l->device;
    LOCKED(&d->lock);
    l->next_idle = d->idle_lanes;
    d->idle_lanes = l;
}

bmx_status lane_on_host(device *d, lane *l) {
    *l = (lane){.device = d};
    return d->backend->queues.new_queue(d->handle, &l->queue);
}

lane *lane_hold(lane *l) {
    l->holders++;
    return l;
}

static bmx_status change_queue(lane *l, void *const *handle) {
    TRY(device_status(l->device, l->device->backend->interop->adopt(l->queue, handle)));
    memset(l->followed, 0, sizeof l->followed);
    l->is_adopted = handle != NULL;
    return BMX_OK;
}

bmx_status lane_adopt(lane *l, void *handle) {
    return change_queue(l, &handle);
}

void lane_release(lane *l) {
    if (--l->holders > 0)
        return;
    if (l->finished != l->issued || l->is_adopted)
        lane_finish(l);
    l->finished = l->issued;
    l->holders = 1;
    if (!l->is_adopted || (!device_is_lost(l->device) && change_queue(l, NULL) == BMX_OK))
        lane_give(l);
}

static void note_finished(lane *l, int64_t serial) {
    int64_t known = l->finished;
    while (serial > known && !atomic_compare_exchange_weak(&l->finished, &known, serial))
        continue;
}

bmx_status lane_finish(lane *l) {
    const int64_t serial = l->issued;
    TRY(device_open(l->device));
    TRY(device_status(l->device, l->device->backend->queues.finish(l->queue)));
    note_finished(l, serial);
    return BMX_OK;
}

bool vendor_can_run(const lane *l, const bmx_vendor_call *call) {
    const device *d = l->device;
    return call->args.routine != BMX_NO_ROUTINE && !routine_table[call->args.routine].is_recast &&
           d->backend->blas.can_run && d->backend->blas.can_run(d->handle, call);
}

typedef struct {
    const lane *lane;
    const bmx_call *views;
    const bmx_vendor_call *vendor; /* NULL for our kernel */
} launch;

static bmx_status enqueue(void *context) {
    const launch *one = context;
    const bmx_blas_table *blas = &one->lane->device->backend->blas;
    return one->vendor ? blas->run_vendor(one->lane->queue, one->vendor)
                       : blas->run_kernel(one->lane->queue, one->views);
}

/* The library works for the program, so with its rounding, flags and cancellation. */
static bmx_status run_on_host(lane *l, launch *one) {
    gate_pass pass;
    if (l->caller)
        resume_caller(l->caller);
    gate_enter(&pass);
    const bmx_status status = enqueue(one);
    gate_leave(&pass);
    if (l->caller)
        suspend_caller(l->caller);
    return status;
}

/* A vendor's routine is several launches, and any of them may be the one that failed. */
static bool may_have_written(const launch *one, bmx_status status) {
    const bmx_call *call = one->views;
    if (status == BMX_OK || !one->vendor || status == BMX_ERR_UNSUPPORTED)
        return status == BMX_OK;
    return status != BMX_ERR_OUT_OF_MEMORY || call->operation == BMX_OP_RANK_2K ||
           (form_of(call) == FORM_MATVEC && !reads_operand(call, BMX_C));
}

static bmx_status run(lane *l, launch *one, launch_kind kind, int number) {
    const bmx_call *call = one->views;
    const bmx_status status =
        l->device->info.is_host ? run_on_host(l, one)
                                : device_launch(l->device, kind, number, call->type, enqueue, one);
    for (int slot = BMX_A; l->untouched && slot <= BMX_C; slot++)
        if (call->operand[slot].buffer == l->untouched && writes_operand(call, slot) &&
            may_have_written(one, status))
            l->untouched = NULL;
    return status;
}

bmx_status lane_run_vendor(lane *l, const bmx_vendor_call *call) {
    return run(l, &(launch){l, call->stored, call}, VENDOR_LAUNCH, (int)call->args.routine);
}

bmx_status lane_run_kernel(lane *l, const bmx_call *call) {
    return run(l, &(launch){l, call, NULL}, STRIDED_LAUNCH, (int)call->operation);
}

static ticket lane_ticket(lane *l) {
    return l->device->info.is_host ? (ticket){0} : (ticket){l, ++l->issued};
}

static bool is_known_done(ticket t) {
    return !t.lane || t.serial <= t.lane->finished;
}

static bmx_status mark(lane *l, bmx_event **event) {
    device *d = l->device;
    if (!*event)
        TRY(device_status(d, d->backend->queues.new_event(d->handle, false, event)));
    return device_status(d, d->backend->queues.mark(l->queue, *event));
}

/* Any thread may make the lane of a wrapped device Mat follow. */
static bmx_status lane_follow(lane *l, ticket earlier) {
    if (earlier.lane == l || is_known_done(earlier))
        return BMX_OK;
    TRY(device_open(l->device));
    LOCKED(&l->lock);
    ticket *followed = &l->followed[earlier.lane->number % REMEMBERED_LANES];
    if (followed->lane == earlier.lane && followed->serial >= earlier.serial)
        return BMX_OK;
    const ticket now = {earlier.lane, earlier.lane->issued};
    TRY(mark(earlier.lane, &l->following));
    TRY(device_status(l->device, l->device->backend->queues.await(l->queue, l->following)));
    *followed = now;
    return BMX_OK;
}

bmx_status ticket_poll(ticket t, bool *is_done) {
    lane *l = t.lane;
    bool reached;
    if ((*is_done = is_known_done(t)))
        return BMX_OK;
    TRY(device_open(l->device));
    LOCKED(&l->lock);
    if (l->polled_serial <= l->finished) {
        const int64_t serial = l->issued;
        TRY(mark(l, &l->polled));
        l->polled_serial = serial;
    }
    TRY(device_status(l->device, l->device->backend->queues.reached(l->polled, &reached)));
    if (reached)
        note_finished(l, l->polled_serial);
    *is_done = is_known_done(t);
    return BMX_OK;
}

bmx_status order_read(lane *l, const usage *use) {
    return lane_follow(l, use->written);
}

bmx_status order_write(lane *l, const usage *use) {
    TRY(lane_follow(l, use->written));
    TRY(lane_follow(l, use->read));
    for (lane *other = l->device->lanes; use->has_other_readers && other; other = other->next)
        TRY(lane_follow(l, (ticket){other, other->issued}));
    return BMX_OK;
}

void note_read(lane *l, usage *use) {
    use->has_other_readers |= use->read.lane != l && !is_known_done(use->read);
    use->read = lane_ticket(l);
}

void note_write(lane *l, usage *use) {
    *use = (usage){.written = lane_ticket(l)};
}
