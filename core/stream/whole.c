/* A call whose operands each fit one tile: up, compute and down, on one queue. */
#include "stream/offload.h"
#include "transfer/staging.h"

static bmx_status there_and_back(queue *q, const bmx_call *call, block *blocks[3]) {
    bmx_call resident = *call;
    move inputs[3], outputs[3];
    /* Only a call that can be cut is small enough to come down all at once. */
    const bool guards = can_be_cut(call);
    int input_count = 0, output_count = 0;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *host = &call->operand[slot];
        bmx_operand *copy = &resident.operand[slot];
        int64_t elements;
        if (!host->type)
            continue;
        *copy = compacted(*host, &elements);
        TRY(pool_take(q, elements * size_of(host->type), &blocks[slot]));
        copy->buffer = blocks[slot]->buffer;
        if (reads_operand(call, slot) && !is_empty(host))
            inputs[input_count++] = (move){*host, *copy, .may_bypass = true};
        if (writes_operand(call, slot) && !is_empty(host))
            outputs[output_count++] =
                (move){*host, *copy, .is_guarded = guards && reads_operand(call, slot),
                       .is_held = slot != BMX_C, .may_bypass = true};
    }
    TRY(upload(q, inputs, input_count));
    TRY(execute(q, &resident));
    return download(q, outputs, output_count);
}

bmx_status offload_whole(offloading *o, const bmx_call *call) {
    block *blocks[3] = {NULL, NULL, NULL};
    const bmx_status status = there_and_back(o->queue, call, blocks);
    if (status != BMX_OK && !o->queue->device->lost_because)
        o->queue->device->backend->queues.finish(o->queue->handle);
    /* The queue is empty again, so the next owner need not wait for it. */
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        pool_give(o->queue->device, blocks[slot]);
    return status;
}
