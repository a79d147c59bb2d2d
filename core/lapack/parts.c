#include "lapack/parts.h"

#include "lapack/backup.h"
#include "lapack/vendor.h"
#include "stream/offload.h"
#include "transfer/staging.h"

static bool travels(const bmx_operand *a) {
    return a->type && !is_index(a->type);
}

static int64_t compact_bytes(bmx_operand a) {
    int64_t elements;
    compacted(a, &elements);
    return elements * size_of(a.type);
}

/* A quarter is left for workspaces. */
static bool fits(const engine *e, const bmx_call *call) {
    int64_t total = copies_bytes(call);
    for (const bmx_operand *a = call->operand; a < call->operand + BMX_OPERANDS; a++) {
        const int64_t bytes = travels(a) ? pool_rounded(compact_bytes(*a)) : 0;
        if (bytes > e->queue->device->info.largest_allocation)
            return false;
        total += bytes;
    }
    return total <= e->budget.bytes / 4 * 3;
}

int64_t panel_width(const engine *e, bmx_operand a, int64_t done) {
    const int64_t left = min(a.rows, a.cols) - done;
    const bmx_operand rest = block_of(a, done, done, a.rows - done, left);
    if (e->where == STREAMED && done > 0 && left > 0 && fits(e, &(bmx_call){.operand = {rest}}))
        return left;
    return min(block_width(e), done > 0 ? left : divide_up(left, 2));
}

static void run_here(engine *e, algorithm method, lapack_call *call) {
    if (!factor_by_vendor(e, call))
        method(e, call);
}

/* The device's call may have found fewer results than there is room for. */
static bmx_status bring_back(queue *q, const lapack_call *there, lapack_call *call) {
    lapack_call done = *there;
    move outputs[BMX_OPERANDS];
    int count = 0;
    for (int slot = 0; slot < BMX_OPERANDS; slot++) {
        const bmx_operand *copy = &there->views.operand[slot];
        bmx_operand *host = &done.views.operand[slot];
        *host = block_of(call->views.operand[slot], 0, 0, copy->rows, copy->cols);
        const move output = {without_unit_diagonal(*host), without_unit_diagonal(*copy),
                             .may_bypass = true};
        if (travels(host) && writes_operand(&call->views, slot) &&
            stored_elements(&output.host) > 0)
            outputs[count++] = output;
    }
    TRY(count && !done.refusal ? download(q, outputs, count) : BMX_OK);
    *call = done;
    return BMX_OK;
}

static bmx_status there_and_back(const engine *e, algorithm method, lapack_call *call,
                                 const held_copies *held, block *blocks[BMX_OPERANDS]) {
    engine resident = engine_for(e->queue, e->host, RESIDENT, NULL);
    lapack_call there = *call;
    move inputs[BMX_ARRAYS];
    int count = 0;
    for (int slot = 0; slot < BMX_OPERANDS; slot++) {
        bmx_operand host = call->views.operand[slot], *copy = &there.views.operand[slot];
        const held_copy kept = slot < BMX_ARRAYS ? held->of[slot] : (held_copy){.array = NULL};
        if (!travels(&host))
            continue;
        TRY(place_operand(e->queue, &host, &kept, &blocks[slot], copy));
        /* R stays behind, unless the copy is kept for other calls. */
        const bool is_partial = holds_reflectors(call, slot) && !kept.array;
        const move input = {is_partial ? input_part(call, slot) : host,
                            is_partial ? input_part(&there, slot) : *copy, .may_bypass = true};
        if (reads_operand(&call->views, slot) && !kept.is_current &&
            stored_elements(&input.host) > 0)
            inputs[count++] = input;
    }
    BACKUP(saved);
    TRY(upload(e->queue, inputs, count));
    TRY(start_backup(&saved, &call->views));
    run_here(&resident, method, &there);
    TRY(resident.status);
    wait_for_backup(&saved);
    const bmx_status status = bring_back(e->queue, &there, call);
    if (status != BMX_OK)
        restore_backup(&saved);
    return status;
}

/* False if it is still to be done. */
static bool run_on_device(engine *e, algorithm method, lapack_call *call) {
    device *d = e->queue->device;
    block *blocks[BMX_OPERANDS] = {NULL};
    d->active_calls++;
    held_copies held = {.bytes = 0};
    if (e->task)
        hold_copies(e->queue, &call->views, e->budget.bytes / 4 * 3, &held);
    const bmx_status status = there_and_back(e, method, call, &held, blocks);
    if (status != BMX_OK && !d->lost_because)
        d->backend->queues.finish(e->queue->handle);
    release_copies(&held, status == BMX_OK);
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        pool_give_after(e->queue, blocks[slot]);
    const bool goes_on = status == BMX_OK || retry_with_less(d, &e->budget, status);
    d->active_calls--;
    /* A call that has changed nothing is better left to the program's own LAPACK. */
    if (!goes_on && (e->status = e->has_written ? fall_back(e->task, d, status) : status) == BMX_OK)
        e->where = ON_HOST;
    return status == BMX_OK;
}

static void run_on_host(engine *e, algorithm method, lapack_call *call) {
    engine host = host_engine(e);
    method(&host, call);
    note_status(e, host.status);
}

void run_part(engine *e, algorithm method, lapack_call *call) {
    const bmx_operand *operand = call->views.operand;
    while (e->status == BMX_OK && e->where == STREAMED && fits(e, &call->views))
        if (run_on_device(e, method, call))
            return;
    /* Those for eigenvalues and singular values work on a copy. */
    if (e->status == BMX_OK && e->where == STREAMED && !e->has_written &&
        !is_spectral(&call->views))
        e->status = find_room(e, &call->views);
    if (e->status != BMX_OK)
        return;
    e->has_written = true;
    /* Streaming does not pay for a narrow panel. */
    const int64_t narrow = block_width(&(engine){.where = ON_HOST});
    if (e->where == STREAMED && !operand[BMX_B].type && operand[BMX_A].cols <= narrow)
        run_on_host(e, method, call);
    else
        run_here(e, method, call);
}

void run_panel(engine *e, algorithm method, lapack_call *call) {
    if (e->where != RESIDENT) {
        run_part(e, method, call);
        return;
    }
    if (factor_by_vendor(e, call))
        return;
    const bmx_operand a = call->views.operand[BMX_A], taus = call->views.operand[BMX_C];
    lapack_call here = *call;
    bmx_operand *copies = here.views.operand;
    WORKSPACE(matrix);
    WORKSPACE(vector);
    copies[BMX_A] =
        structured(borrow_on_host(e, &matrix, a.type, a.rows, a.cols), a.structure, a.uplo, a.diag);
    if (travels(&taus))
        copies[BMX_C] = borrow_on_host(e, &vector, a.type, taus.rows, 1);
    fetch(e, a, copies[BMX_A]);
    if (e->status != BMX_OK)
        return;
    run_on_host(e, method, &here);
    put(e, copies[BMX_A], a);
    if (travels(&taus))
        put(e, copies[BMX_C], taus);
    call->info = here.info;
}
