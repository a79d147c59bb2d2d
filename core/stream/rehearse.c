#include "stream/offload.h"

#include <stdlib.h>

/* Enough for several tiles, and for the vendors' kernels for large calls. */
enum { REHEARSAL_BYTES = 32 << 20, REHEARSAL_LENGTH = 1 << 16 };

typedef struct {
    device *device;
    bmx_call call;
} rehearsal;

static bmx_call shrunk(bmx_call call) {
    bmx_call parts[MAX_PARTS];
    while (is_product(&call) && bytes_read(&call) + bytes_written(&call) > REHEARSAL_BYTES) {
        split(&call, parts);
        call = parts[0];
    }
    for (bmx_operand *a = call.operand; !is_product(&call) && a <= &call.operand[BMX_C]; a++)
        if (a->type)
            *a = block_of(*a, 0, 0, min(a->rows, REHEARSAL_LENGTH), min(a->cols, REHEARSAL_LENGTH));
    return call;
}

static bmx_status run(void *context) {
    const rehearsal *r = context;
    queue *q;
    TRY(device_check_descriptors(r->device));
    TRY(take_queue(r->device, &q));
    const bmx_status status = offload(q, &r->call, NULL);
    queue_give(q);
    return status;
}

void rehearse(device *d, const bmx_call *call) {
    rehearsal r = {d, shrunk(*call)};
    bool has_arrays = true;
    for (bmx_operand *a = r.call.operand; a <= &r.call.operand[BMX_C]; a++) {
        int64_t elements;
        if (!a->type)
            continue;
        *a = compacted(*a, &elements);
        a->buffer = calloc((size_t)max(1, elements), (size_t)size_of(a->type));
        has_arrays &= a->buffer != NULL;
    }
    if (has_arrays)
        call_driver(run, &r, WHOLE_CALL);
    for (bmx_operand *a = r.call.operand; a <= &r.call.operand[BMX_C]; a++)
        if (a->type)
            free(a->buffer);
}
