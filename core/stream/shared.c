/* A device that shares the host's memory works on the caller's arrays. */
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

static int merge_spans(const bmx_call *call, span spans[3]) {
    int count = 0;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (!has_operand(call, slot))
            continue;
        span joined = span_of(call, slot);
        for (int at = count - 1; at >= 0; at--) {
            if (spans[at].start >= joined.end || joined.start >= spans[at].end)
                continue;
            joined.start = spans[at].start < joined.start ? spans[at].start : joined.start;
            joined.end = spans[at].end > joined.end ? spans[at].end : joined.end;
            joined.is_written |= spans[at].is_written;
            spans[at] = spans[--count];
        }
        spans[count++] = joined;
    }
    return count;
}

bool can_work_in_place(const offloading *o, const bmx_call *call) {
    const device *d = o->lane->device;
    if (!d->info.shares_host_memory || the_settings()->device_memory ||
        o->budget < device_capacity(d) / 4)
        return false;
    /* A buffer's offsets count whole elements. */
    for (const bmx_operand *a = call->operand; a <= &call->operand[BMX_C]; a++)
        if (a->type && (is_empty(a) || (uintptr_t)a->buffer % (uintptr_t)size_of(a->type)))
            return false;
    span spans[3];
    for (int at = merge_spans(call, spans) - 1; at >= 0; at--)
        if (spans[at].end - spans[at].start > d->info.largest_allocation)
            return false;
    return true;
}

static bmx_status run_shared(lane *l, const bmx_call *call, span *spans, int span_count) {
    const device *d = l->device;
    bmx_call shared = *call;
    for (span *s = spans; s < spans + span_count; s++) {
        TRY(d->backend->share(d->handle, s->start, (size_t)(s->end - s->start), s->is_written,
                              &s->buffer));
        for (int slot = BMX_A; slot <= BMX_C; slot++) {
            const bmx_operand *a = &call->operand[slot];
            const char *start = a->type ? span_of(call, slot).start : NULL;
            if (start >= s->start && start < s->end) {
                shared.operand[slot].buffer = s->buffer;
                shared.operand[slot].offset += ((char *)a->buffer - s->start) / size_of(a->type);
            }
        }
    }
    return execute(l, &shared);
}

static bmx_status share_and_run(lane *l, const bmx_call *call) {
    span spans[3];
    const int span_count = merge_spans(call, spans);
    bmx_status status = run_shared(l, call, spans, span_count);
    for (const span *s = spans; s < spans + span_count && s->buffer; s++) {
        const bmx_status ended = l->device->backend->unshare(
            l->queue, s->buffer, (size_t)(s->end - s->start), s->is_written);
        status = status == BMX_OK ? ended : status;
    }
    count(BMX_WAITS, 1);
    return device_status(l->device, status);
}

static bmx_status save_outputs(const bmx_call *call, bmx_operand saved[3]) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (!writes_operand(call, slot) || !reads_operand(call, slot))
            continue;
        saved[slot] = clone_operand(&call->operand[slot]);
        if (!saved[slot].buffer)
            return fail(BMX_ERR_OUT_OF_MEMORY, "no host memory for a copy of the output");
    }
    return BMX_OK;
}

/* A failure may show only once some launches have run, so outputs that are inputs too are saved. */
bmx_status offload_in_place(offloading *o, const bmx_call *call) {
    bmx_operand saved[3] = {{0}};
    const bmx_status saving = save_outputs(call, saved);
    const bmx_status status = saving == BMX_OK ? share_and_run(o->lane, call) : saving;
    if (status == BMX_OK || !reads_operand(call, BMX_C))
        o->lane->untouched = NULL;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (status != BMX_OK && saved[slot].buffer)
            copy_stored(&call->operand[slot], &saved[slot]);
        free(saved[slot].buffer);
    }
    return status;
}
