/* A call whose operands each fit one tile: up, compute and down, on one queue. */
#include "stream/offload.h"
#include "transfer/staging.h"

bmx_status place_operand(queue *q, const bmx_operand *host, const held_copy *held, block **taken,
                         bmx_operand *copy) {
    int64_t elements;
    *copy = held->array ? held->copy : compacted(*host, &elements);
    if (held->array)
        return BMX_OK;
    TRY(pool_take(q, elements * size_of(host->type), taken));
    copy->buffer = (*taken)->buffer;
    return BMX_OK;
}

static bmx_status there_and_back(queue *q, const bmx_call *call, const held_copies *held,
                                 block *blocks[3]) {
    bmx_call resident = *call;
    move inputs[3], outputs[3];
    /* Only a call that can be cut is small enough to come down all at once. */
    const bool guards = can_be_cut(call);
    int input_count = 0, output_count = 0;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *host = &call->operand[slot];
        bmx_operand *copy = &resident.operand[slot];
        if (!host->type)
            continue;
        TRY(place_operand(q, host, &held->of[slot], &blocks[slot], copy));
        if (reads_operand(call, slot) && !is_empty(host) && !held->of[slot].is_current)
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

bmx_status offload_whole(offloading *o, const bmx_call *call, const held_copies *held) {
    block *blocks[3] = {NULL, NULL, NULL};
    const bmx_status status = there_and_back(o->queue, call, held, blocks);
    if (status != BMX_OK && !o->queue->device->lost_because)
        o->queue->device->backend->queues.finish(o->queue->handle);
    /* The queue is empty again, so the next owner need not wait for it. */
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        pool_give(o->queue->device, blocks[slot]);
    return status;
}
