/* A device that shares the host's memory reads the caller's arrays where they are.
 *
 * It writes to copies. A driver may keep a buffer elsewhere and store all of it back, which would
 * undo what other threads wrote meanwhile beside an output, or between its columns. The copies also
 * leave the outputs as they were after a failure. */
#include "base/counters.h"
#include "base/settings.h"
#include "routine/host.h"
#include "stream/offload.h"

#include <stdlib.h>
#include <unistd.h>

/* Whole pages. Operands that share one share a buffer, since buffers must not overlap. */
typedef struct {
    char *start, *end;
    bool is_written;
    void *buffer;
} span;

static span span_of(const bmx_call *call, int slot) {
    const bmx_operand *a = &call->operand[slot];
    const uintptr_t page = (uintptr_t)getpagesize();
    int64_t lowest, highest;
    index_range(a, &lowest, &highest);
    char *start = (char *)a->buffer + lowest * size_of(a->type);
    char *end = (char *)a->buffer + (highest + 1) * size_of(a->type);
    return (span){start - (uintptr_t)start % page, end + (page - (uintptr_t)end % page) % page,
                  writes_operand(call, slot), NULL};
}

/* The outputs' copies have their pages to themselves. */
static int merge_input_spans(const bmx_call *call, span spans[3]) {
    int count = 0;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (!has_operand(call, slot) || writes_operand(call, slot))
            continue;
        span joined = span_of(call, slot);
        for (int at = count - 1; at >= 0; at--) {
            if (spans[at].start >= joined.end || joined.start >= spans[at].end)
                continue;
            joined.start = spans[at].start < joined.start ? spans[at].start : joined.start;
            joined.end = spans[at].end > joined.end ? spans[at].end : joined.end;
            spans[at] = spans[--count];
        }
        spans[count++] = joined;
    }
    return count;
}

static int64_t copy_bytes(const bmx_operand *output) {
    int64_t elements;
    compacted(*output, &elements);
    return round_up(elements * size_of(output->type), getpagesize());
}

bool can_work_in_place(const offloading *o, const bmx_call *call) {
    const device *d = o->queue->device;
    if (!d->info.shares_host_memory || the_settings()->device_memory ||
        o->budget.bytes < device_capacity(d) / 4)
        return false;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *a = &call->operand[slot];
        /* A buffer's offsets count whole elements. */
        if (a->type && (is_empty(a) || (uintptr_t)a->buffer % (uintptr_t)size_of(a->type)))
            return false;
        if (writes_operand(call, slot) && copy_bytes(a) > d->info.largest_allocation)
            return false;
    }
    span spans[3];
    for (int at = merge_input_spans(call, spans) - 1; at >= 0; at--)
        if (spans[at].end - spans[at].start > d->info.largest_allocation)
            return false;
    return true;
}

static bmx_status run_shared(queue *q, const bmx_call *call, span *spans, int span_count) {
    const device *d = q->device;
    bmx_call shared = *call;
    for (span *s = spans; s < spans + span_count; s++) {
        TRY(d->backend->transfers->share(d->handle, s->start, (size_t)(s->end - s->start),
                                         s->is_written, &s->buffer));
        for (int slot = BMX_A; slot <= BMX_C; slot++) {
            const bmx_operand *a = &call->operand[slot];
            const char *start = a->type ? span_of(call, slot).start : NULL;
            if (s->is_written == writes_operand(call, slot) && start >= s->start &&
                start < s->end) {
                shared.operand[slot].buffer = s->buffer;
                shared.operand[slot].offset += ((char *)a->buffer - s->start) / size_of(a->type);
            }
        }
    }
    return execute(q, &shared);
}

static bmx_status share_and_run(queue *q, const bmx_call *call) {
    span spans[3];
    int span_count = merge_input_spans(call, spans);
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        char *copy = call->operand[slot].buffer;
        if (writes_operand(call, slot))
            spans[span_count++] = (span){copy, copy + copy_bytes(&call->operand[slot]), true, NULL};
    }
    bmx_status status = run_shared(q, call, spans, span_count);
    for (const span *s = spans; s < spans + span_count && s->buffer; s++) {
        const bmx_status ended = q->device->backend->transfers->unshare(
            q->handle, s->buffer, (size_t)(s->end - s->start), s->is_written);
        status = status == BMX_OK ? ended : status;
    }
    count(BMX_WAITS, 1);
    return device_status(q->device, status);
}

/* Points the call's outputs at copies, which `copies` holds. */
static bmx_status copy_outputs(bmx_call *call, void *copies[3]) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (!writes_operand(call, slot))
            continue;
        const bmx_operand output = call->operand[slot];
        int64_t elements;
        copies[slot] = aligned_alloc((size_t)getpagesize(), (size_t)copy_bytes(&output));
        if (!copies[slot])
            return no_host_memory();
        call->operand[slot] = compacted(output, &elements);
        call->operand[slot].buffer = copies[slot];
        if (reads_operand(call, slot))
            copy_stored(&call->operand[slot], &output);
    }
    return BMX_OK;
}

bmx_status offload_in_place(offloading *o, const bmx_call *call) {
    bmx_call on_copies = *call;
    void *copies[3] = {NULL, NULL, NULL};
    bmx_status status = copy_outputs(&on_copies, copies);
    if (status == BMX_OK)
        status = share_and_run(o->queue, &on_copies);
    if (status == BMX_OK)
        o->queue->untouched = NULL;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (status == BMX_OK && copies[slot])
            copy_stored(&call->operand[slot], &on_copies.operand[slot]);
        free(copies[slot]);
    }
    return status;
}
