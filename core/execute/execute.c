#include "execute/execute.h"

/* The largest triangles that are left to our kernels; gemm or gemv does the rest. */
enum { LEAF = 128 };

static bmx_status (*const executors[])(queue *q, const bmx_call *call) = {
    [BMX_ELEMENTWISE] = execute_level1,    [BMX_REDUCTION] = execute_level1,
    [BMX_MATRIX_NORM] = execute_norm,      [BMX_MAKING_REFLECTORS] = execute_strided,
    [BMX_REFLECTION] = execute_reflection, [BMX_PRODUCT] = execute_product};

bmx_status execute(queue *q, const bmx_call *call) {
    const int endangered = endangered_factor(call);
    if (endangered)
        return execute_on_saved_factor(q, call, endangered);
    if (is_batch(call))
        return execute_batch(q, call);
    if (has_half_operand(call) && call->operation != BMX_OP_COPY &&
        (!is_product(call) || has_resident_factor(call)))
        return execute_widened(q, call, BMX_A);
    if (is_product(call) && has_resident_factor(call))
        return execute_resident_product(q, call);
    return executors[operation_traits(call)->kind](q, call);
}

bmx_status take_workspace(queue *q, bmx_operand like, bool by_rows, workspace *w) {
    TRY(pool_take(q, like.rows * like.cols * size_of(like.type), &w->block));
    const bmx_operand shape = by_rows ? transposed(like) : like;
    const bmx_operand view =
        structured(dense_operand(w->block->buffer, like.type, shape.rows, shape.cols, shape.rows),
                   shape.structure, shape.uplo, shape.diag);
    *w = (workspace){q, w->block, by_rows ? transposed(view) : view};
    return BMX_OK;
}

void give_workspace(const workspace *w) {
    if (w->block)
        pool_give_after(w->queue, w->block);
}

bmx_status execute_copy(queue *q, bmx_operand from, bmx_operand to) {
    const bmx_call call = copy_call(from, to);
    return execute_level1(q, &call);
}

/* Slow, but the host has nowhere else to go when it is out of memory, and nor has a call whose
 * earlier parts have written to a Mat. */
static bmx_status run_without_workspace(queue *q, const bmx_call *call) {
    const bmx_operand a = call->operand[BMX_A], c = call->operand[BMX_C];
    if (call->operation != BMX_OP_TRI_MULTIPLY)
        return is_empty(&a) ? BMX_OK : execute_strided(q, call);
    bmx_call parts[MAX_PARTS] = {product_call(call, a, c, c)};
    parts[0].beta = ZERO;
    const int count = a.rows == 1 ? 1 : split_structure(call, parts);
    for (int at = 0; at < count; at++)
        TRY(run_without_workspace(q, &parts[at]));
    return BMX_OK;
}

/* `status` is that of a step which has written nothing if it ran out of memory. */
static bmx_status unless_out_of_memory(queue *q, const bmx_call *call, bmx_status status) {
    const bool must_finish = q->device->info.is_host || (q->has_only_copy && !q->untouched);
    return status == BMX_ERR_OUT_OF_MEMORY && must_finish && !has_half_operand(call)
               ? run_without_workspace(q, call)
               : status;
}

static bmx_status run_on_copy(queue *q, const lowering *lowered) {
    const int slot = lowered->to_copy;
    const bmx_operand original = lowered->views.operand[slot];
    bmx_call call = lowered->views;
    WORKSPACE(copy);
    const bmx_status taken = take_workspace(q, original, lowered->by_rows, &copy);
    if (taken != BMX_OK)
        return unless_out_of_memory(q, &call, taken);
    call.operand[slot] = copy.view;
    if (reads_operand(&call, slot))
        TRY(execute_copy(q, original, copy.view));
    TRY(execute_product(q, &call));
    return writes_operand(&call, slot) ? execute_copy(q, copy.view, original) : BMX_OK;
}

bmx_status clear_imaginary_diagonal(queue *q, const bmx_operand *c) {
    bmx_operand parts = dense_operand(c->buffer, real_type(c->type), c->rows, 1, 0);
    parts.offset = 2 * c->offset + 1;
    parts.row_stride = 2 * (c->row_stride + c->col_stride);
    parts.row_bend = (int8_t)(2 * (c->row_bend + c->col_bend));
    const bmx_call clearing = {
        .operation = BMX_OP_UPDATE, .type = parts.type, .operand[BMX_C] = parts};
    return execute_strided(q, &clearing);
}

bmx_status execute_parts(queue *q, const bmx_call *call,
                         int (*cut)(const bmx_call *, bmx_call[MAX_PARTS])) {
    bmx_call parts[MAX_PARTS];
    const int count = cut(call, parts);
    for (int at = 0; at < count; at++)
        TRY(execute_product(q, &parts[at]));
    return BMX_OK;
}

/* gemm does the corners, and the small squares on the diagonal whole, in a workspace. */
static bmx_status execute_into_triangle(queue *q, const bmx_call *call) {
    const bmx_operand *c = &call->operand[BMX_C];
    if (c->rows > (q->device->info.is_cpu ? LEAF : 8 * LEAF))
        return execute_parts(q, call, split);
    return unless_out_of_memory(q, call, execute_through_workspace(q, call));
}

static bmx_status run_without_vendor(queue *q, const bmx_call *call, bool fits_blas) {
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    if (has_half_operand(call))
        return execute_widened(q, call, BMX_A);
    if (is_gemmt(call))
        return execute_into_triangle(q, call);
    if (fits_blas && a->packing == BMX_DENSE) {
        /* A device's kernel is quicker for trmv than the launches of its halves. */
        const bool stays_whole =
            call->operation == BMX_OP_TRI_MULTIPLY && c->cols == 1 && !q->device->info.is_host;
        if (is_triangular(call) && a->rows > LEAF && !stays_whole)
            return execute_parts(q, call, split_structure);
        /* Perhaps it was too large for the vendor's integers. */
        if (!is_triangular(call) && c->packing == BMX_DENSE &&
            stored_elements(a) + stored_elements(&call->operand[BMX_B]) + stored_elements(c) > 1e6)
            return execute_parts(q, call, split);
    }
    return unless_out_of_memory(q, call, execute_strided(q, call));
}

bool vendor_takes(const queue *q, const lowering *lowered) {
    return !lowered->is_hopeless && lowered->to_copy == NOTHING_TO_COPY &&
           vendor_can_run(q, &lowered->vendor);
}

bmx_status execute_product(queue *q, const bmx_call *call) {
    return q->emulated && suits_emulation(q, call) ? execute_emulated(q, call)
                                                   : execute_plain_product(q, call);
}

bmx_status execute_plain_product(queue *q, const bmx_call *call) {
    lowering lowered;
    lower_product(call, &lowered);
    if (lowered.is_hopeless)
        return run_without_vendor(q, call, false);
    if (lowered.to_copy != NOTHING_TO_COPY)
        return run_on_copy(q, &lowered);
    if (!vendor_takes(q, &lowered))
        return run_without_vendor(q, call, true);
    if (call->operand[BMX_C].structure == BMX_HERMITIAN && reads_operand(call, BMX_C))
        TRY(clear_imaginary_diagonal(q, &call->operand[BMX_C]));
    return execute_lowered(q, &lowered);
}
