#include "stream/offload.h"

#include "transfer/staging.h"

/* The least number of tiles that the budget must hold: slots, and workspaces for staging. */
enum { MIN_TILES = 16 };
#define SMALL_OPERAND (4 * MIB)
#define LARGEST_EMULATED_TILE (256 * MIB)

static int64_t tile_room(const offloading *o) {
    return min(o->budget.bytes / MIN_TILES, o->queue->device->info.largest_allocation);
}

int64_t largest_tile(const offloading *o) {
    return INT64_C(1) << binary_log(min(tile_room(o), LARGEST_GROUP_BYTES / 2));
}

tiling tiling_for(const offloading *o, const bmx_call *call) {
    const tiling t = choose_tiling(call, largest_tile(o));
    if (!suits_emulation(o->queue, call))
        return t;
    const int64_t largest_input = min(tile_room(o), LARGEST_EMULATED_TILE);
    /* Only a tile of C that is read must come back as one group. */
    return deepened(call, t, largest_input,
                    reads_operand(call, BMX_C) ? largest_tile(o) : largest_input);
}

bmx_status recover(offloading *o, bmx_status status) {
    if (retry_with_less(o->queue->device, &o->budget, status))
        return BMX_OK;
    TRY(fall_back(o->task, o->queue->device, status));
    o->host = &o->fallback;
    return queue_on_host(o->task->where.device, o->host);
}

static bool fits_one_tile(const offloading *o, const bmx_call *call) {
    if (is_product(call))
        return plan_size(call, tiling_for(o, call)) == (call->operation == BMX_OP_RANK_2K ? 2 : 1);
    int64_t elements;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        compacted(call->operand[slot], &elements);
        if (elements * size_of(call->operand[slot].type) > largest_tile(o))
            return false;
    }
    return true;
}

static bmx_status offload_normalised(offloading *o, const bmx_call *call) {
    bmx_call steps[2];
    const int count = normalise(call, steps);
    for (int at = 0; at < count; at++)
        TRY(offload_part(o, &steps[at]));
    return BMX_OK;
}

static bmx_status offload_halves(offloading *o, const bmx_call *call) {
    bmx_call parts[MAX_PARTS];
    const int count = split(call, parts);
    for (int at = 0; at < count; at++) {
        /* A block beside a band adds nothing. */
        if (is_empty(&parts[at].operand[BMX_A]))
            parts[at].alpha = ZERO;
        TRY(offload_normalised(o, &parts[at]));
    }
    return BMX_OK;
}

/* With nothing large to send or bring back, tiles would have nothing to overlap. */
static bool has_little_to_move(const offloading *o, const bmx_call *call, const held_copies *held) {
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        int64_t elements;
        compacted(call->operand[slot], &elements);
        if ((slot == BMX_C || !held->of[slot].is_current) &&
            elements * size_of(call->operand[slot].type) > min(largest_tile(o), SMALL_OPERAND))
            return false;
    }
    return true;
}

/* A quarter of the budget is left for the tiles of what is not kept. */
static bmx_status offload_product(offloading *o, const bmx_call *call, bool *can_retry) {
    held_copies held = {.bytes = 0};
    if (o->task)
        hold_copies(o->queue, call, o->budget.bytes / 4 * 3, &held);
    const int64_t budget = o->budget.bytes;
    o->budget.bytes -= held.bytes;
    const bmx_status status =
        fits_one_tile(o, call) || (held.bytes && has_little_to_move(o, call, &held))
            ? offload_whole(o, call, &held)
            : offload_tiles(o, call, &held, can_retry);
    release_copies(&held, status == BMX_OK && *can_retry);
    o->budget.bytes = *can_retry ? budget : o->budget.bytes;
    return status;
}

/* Without the rows of B that a band does not reach. Tiles would skip them, and a copy that is kept
 * would have a hole. */
static bmx_call without_unreached_terms(bmx_call call) {
    bmx_operand *a = &call.operand[BMX_A], *b = &call.operand[BMX_B];
    if (call.operation != BMX_OP_MULTIPLY || a->structure || is_full(a))
        return call;
    const int64_t first = max(0, -a->kl), count = min(a->cols, a->rows + a->ku) - first;
    *a = block_of(*a, 0, first, a->rows, count);
    *b = block_of(*b, first, 0, count, b->cols);
    return call;
}

static bmx_status attempt(offloading *o, const bmx_call *given, bool *can_retry) {
    const bmx_call trimmed = without_unreached_terms(*given), *call = &trimmed;
    TRY(device_open(o->queue->device));
    if (can_work_in_place(o, call))
        return offload_in_place(o, call);
    if (!can_be_cut(call) || (!is_product(call) && fits_one_tile(o, call)))
        return offload_whole(o, call, &(held_copies){.bytes = 0});
    if (is_product(call) && plan_size(call, tiling_for(o, call)) <= MAX_STEPS)
        return offload_product(o, call, can_retry);
    *can_retry = false;
    /* Half a tile leaves room for padding. */
    return is_product(call) ? offload_halves(o, call)
                            : offload_pieces(o, call, largest_tile(o) / size_of(call->type) / 2);
}

/* How many elements of a level 1 call the host's library takes at once; 0 to leave it whole. */
static int64_t host_piece(const device *host, const bmx_call *call) {
    const bmx_operand *shape = &call->operand[is_reduction(call) ? BMX_A : BMX_C];
    if (is_product(call) || !can_be_cut(call) || is_batch(call) || shape->packing != BMX_DENSE)
        return 0;
    int64_t step = 1;
    for (const bmx_operand *a = call->operand; a <= &call->operand[BMX_C]; a++)
        if (a->rows * a->cols > 1)
            step = max(step, magnitude(runs_by_rows(a) ? a->col_stride : a->row_stride));
    const int64_t elements = host->info.longest_run / step;
    return shape->rows * shape->cols > elements && elements > 1 ? elements : 0;
}

static bmx_status run_on_host(offloading *o, const bmx_call *call) {
    const int64_t elements = host_piece(o->host->device, call);
    return elements ? offload_pieces(o, call, elements) : execute(o->host, call);
}

bmx_status offload_part(offloading *o, const bmx_call *call) {
    while (!o->host) {
        bool can_retry = true;
        const bmx_status status = attempt(o, call, &can_retry);
        if (status == BMX_OK || !can_retry)
            return status;
        TRY(recover(o, status));
    }
    return run_on_host(o, call);
}

bmx_status offload(queue *q, const bmx_call *call, task *t) {
    device *d = q->device;
    if (d->info.is_host)
        return offload_normalised(&(offloading){.host = q}, call);
    offloading o = {.queue = q, .budget = starting_budget(d), .task = t};
    d->active_calls++;
    bmx_status status = BMX_OK;
    for (int64_t at = 0; status == BMX_OK && at < max(1, call->operand[BMX_C].batch_count); at++) {
        const bmx_call member = bmx_members(call, at, 1);
        status = offload_normalised(&o, &member);
    }
    d->active_calls--;
    return status;
}
