#include "lapack/backup.h"

#include "base/memory.h"
#include "base/pages.h"
#include "routine/lapack.h"

static bool is_overwritten(const bmx_call *call, int slot) {
    const void *array = call->operand[slot].buffer;
    return writes_operand(call, slot) || array == call->operand[LEFT_VECTORS].buffer ||
           array == call->operand[RIGHT_VECTORS].buffer;
}

bmx_status start_backup(backup *b, const bmx_call *call) {
    int64_t length = 0, elements;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        if (!reads_operand(call, slot) || !is_overwritten(call, slot))
            continue;
        copy_job *copy = &b->copies[b->count++];
        copy->from = without_unit_diagonal(call->operand[slot]);
        copy->to = compacted(copy->from, &elements);
        copy->to.offset += length;
        length += elements;
    }
    b->bytes = length * size_of(call->type);
    TRY(check_memory((memory_need){(double)b->bytes, (double)b->bytes}, "a copy of the input"));
    if (!(b->memory = take_zeros(b->bytes)))
        return no_host_memory();
    for (copy_job *copy = b->copies; copy < b->copies + b->count; copy++) {
        copy->to.buffer = b->memory;
        post_copy(copy);
    }
    return BMX_OK;
}

void wait_for_backup(const backup *b) {
    double idle_since = 0;
    for (const copy_job *copy = b->copies; copy < b->copies + b->count; copy++)
        while (!job_is_done(&copy->job))
            help_or_pause(&idle_since, true);
}

void restore_backup(backup *b) {
    for (copy_job *copy = b->copies; copy < b->copies + b->count; copy++) {
        *copy = (copy_job){.to = copy->from, .from = copy->to};
        post_copy(copy);
    }
    wait_for_backup(b);
}

void free_backup(const backup *b) {
    wait_for_backup(b);
    give_zeros(b->memory, b->bytes);
}
