#include "route/rehearse.h"

#include "lapack/algorithms.h"
#include "routine/host.h"
#include "stream/offload.h"

#include <stdlib.h>

/* Enough for several tiles, and for the vendors' kernels for large calls. */
enum { REHEARSAL_BYTES = 32 << 20, REHEARSAL_LENGTH = 1 << 16, REHEARSAL_ORDER = 768 };

typedef struct {
    selection *backends;
    device *device;
    bmx_call call;
} rehearsal;

static bmx_call shrunk(bmx_call call) {
    bmx_call parts[MAX_PARTS];
    const int64_t longest = is_lapack(&call) ? REHEARSAL_ORDER : REHEARSAL_LENGTH;
    while (is_product(&call) && bytes_read(&call) + bytes_written(&call) > REHEARSAL_BYTES) {
        split(&call, parts);
        call = parts[0];
    }
    for (bmx_operand *a = call.operand; !is_product(&call) && a < call.operand + BMX_OPERANDS; a++)
        if (a->type)
            *a = block_of(*a, 0, 0, min(a->rows, longest), min(a->cols, longest));
    return call;
}

/* On the identity, since a zero pivot would end it early. */
static bmx_status run_on_identity(const rehearsal *r, queue *q) {
    lapack_call call = {r->call, .trans = BMX_NO_TRANS};
    choice panels;
    queue host;
    for (const bmx_operand *a = r->call.operand; a <= &r->call.operand[BMX_B]; a++)
        for (int64_t i = 0; i < min(a->rows, a->cols); i++)
            set_element(a, i, i, 1);
    TRY(route_to_host(r->backends, "", &panels));
    TRY(queue_on_host(panels.device, &host));
    engine e = engine_for(q, &host, STREAMED, NULL);
    run_lapack(&e, &call);
    return e.status;
}

static bmx_status run(void *context) {
    const rehearsal *r = context;
    queue *q;
    TRY(device_check_descriptors(r->device));
    TRY(take_queue(r->device, &q));
    const bmx_status status =
        is_lapack(&r->call) ? run_on_identity(r, q) : offload(q, &r->call, NULL);
    queue_give(q);
    return status;
}

void rehearse(selection *s, device *d, const bmx_call *call) {
    rehearsal r = {s, d, shrunk(*call)};
    void *arrays[BMX_OPERANDS] = {NULL};
    bool has_arrays = true;
    for (int slot = 0; slot < BMX_OPERANDS; slot++) {
        bmx_operand *a = &r.call.operand[slot];
        int64_t elements;
        if (!a->type)
            continue;
        *a = compacted(*a, &elements);
        a->buffer = arrays[slot] = calloc((size_t)max(1, elements), (size_t)size_of(a->type));
        has_arrays &= a->buffer != NULL;
    }
    if (has_arrays)
        call_driver(run, &r, WHOLE_CALL);
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        free(arrays[slot]);
}
