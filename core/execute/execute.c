#include "execute/execute.h"

/* The largest triangles that are left to our kernels; gemm or gemv does the rest. */
enum { LEAF = 128 };

static bmx_status (*const executors[])(lane *l, const bmx_call *call) = {
    [BMX_ELEMENTWISE] = execute_level1,    [BMX_REDUCTION] = execute_level1,
    [BMX_MATRIX_NORM] = execute_norm,      [BMX_MAKING_REFLECTORS] = execute_strided,
    [BMX_REFLECTION] = execute_reflection, [BMX_PRODUCT] = execute_product};

bmx_status execute(lane *l, const bmx_call *call) {
    const int endangered = endangered_factor(call);
    if (endangered)
        return execute_on_saved_factor(l, call, endangered);
    if (is_batch(call))
        return execute_batch(l, call);
    if (has_half_operand(call) && call->operation != BMX_OP_COPY &&
        (!is_product(call) || has_resident_factor(call)))
        return execute_widened(l, call);
    if (is_product(call) && has_resident_factor(call))
        return execute_resident_product(l, call);
    return executors[operation_traits(call)->kind](l, call);
}

bmx_status take_workspace(lane *l, const bmx_operand *like, bmx_operand *workspace, block **room) {
    bmx_operand dense = dense_operand(NULL, like->type, like->rows, like->cols, like->rows);
    *workspace = structured(dense, like->structure, like->uplo, like->diag);
    TRY(pool_take(l, like->rows * like->cols * size_of(like->type), room));
    workspace->buffer = (*room)->buffer;
    return BMX_OK;
}

bmx_status execute_copy(lane *l, bmx_operand from, bmx_operand to) {
    const bmx_call call = copy_call(from, to);
    return execute_level1(l, &call);
}

static bmx_status run_on_copy(lane *l, const bmx_call *call, int slot, bmx_operand workspace) {
    bmx_call staged = *call;
    staged.operand[slot] = workspace;
    if (reads_operand(call, slot))
        TRY(execute_copy(l, call->operand[slot], workspace));
    TRY(execute_product(l, &staged));
    return writes_operand(call, slot) ? execute_copy(l, workspace, call->operand[slot]) : BMX_OK;
}

/* Slow, but the host has nowhere else to go when it is out of memory. */
static bmx_status run_without_workspace(lane *l, const bmx_call *call) {
    const bmx_operand a = call->operand[BMX_A], c = call->operand[BMX_C];
    if (call->operation != BMX_OP_TRI_MULTIPLY)
        return is_empty(&a) ? BMX_OK : execute_strided(l, call);
    bmx_call parts[MOST_PARTS] = {product_call(call, a, c, c)};
    parts[0].beta = ZERO;
    const int count = a.rows == 1 ? 1 : split_triangle(call, parts);
    for (int at = 0; at < count; at++)
        TRY(run_without_workspace(l, &parts[at]));
    return BMX_OK;
}

/* `status` is that of a step which has written nothing if it ran out of memory. */
static bmx_status unless_out_of_memory(lane *l, const bmx_call *call, bmx_status status) {
    return status == BMX_ERR_OUT_OF_MEMORY && l->device->info.is_host && !has_half_operand(call)
               ? run_without_workspace(l, call)
               : status;
}

static bmx_status stage_misfit(lane *l, const lowering *lowered) {
    const bmx_operand misfit = lowered->views.operand[lowered->misfit];
    const bmx_operand like = lowered->by_rows ? transposed(misfit) : misfit;
    bmx_operand workspace;
    block *room;
    const bmx_status taken = take_workspace(l, &like, &workspace, &room);
    if (taken != BMX_OK)
        return unless_out_of_memory(l, &lowered->views, taken);
    const bmx_status status = run_on_copy(l, &lowered->views, lowered->misfit,
                                          lowered->by_rows ? transposed(workspace) : workspace);
    pool_give_after(l, room);
    return status;
}

/* BLAS ignores the imaginary parts of a Hermitian diagonal; some libraries spread their NaNs. */
static bmx_status clear_imaginary_diagonal(lane *l, const bmx_operand *c) {
    bmx_operand parts = dense_operand(c->buffer, real_type(c->type), c->rows, 1, 0);
    parts.offset = 2 * c->offset + 1;
    parts.row_stride = 2 * (c->row_stride + c->col_stride);
    parts.row_bend = (int8_t)(2 * (c->row_bend + c->col_bend));
    const bmx_call clearing = {
        .operation = BMX_OP_UPDATE, .type = parts.type, .operand[BMX_C] = parts};
    return execute_strided(l, &clearing);
}

bmx_status execute_parts(lane *l, const bmx_call *call,
                         int (*cut)(const bmx_call *, bmx_call[MOST_PARTS])) {
    bmx_call parts[MOST_PARTS];
    const int count = cut(call, parts);
    for (int at = 0; at < count; at++)
        TRY(execute_product(l, &parts[at]));
    return BMX_OK;
}

/* gemm does the corners, and the small squares on the diagonal whole, in a workspace. */
static bmx_status execute_into_triangle(lane *l, const bmx_call *call) {
    const bmx_operand *c = &call->operand[BMX_C];
    if (c->rows > (l->device->info.is_cpu ? LEAF : 8 * LEAF))
        return execute_parts(l, call, split);
    return unless_out_of_memory(l, call, execute_through_workspace(l, call));
}

static bmx_status run_without_vendor(lane *l, const bmx_call *call, bool fits_blas) {
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    if (has_half_operand(call))
        return execute_widened(l, call);
    if (is_gemmt(call))
        return execute_into_triangle(l, call);
    if (fits_blas && a->packing == BMX_DENSE) {
        /* A device's kernel is quicker for trmv than the launches of its halves. */
        const bool stays_whole =
            call->operation == BMX_OP_TRI_MULTIPLY && c->cols == 1 && !l->device->info.is_host;
        if (is_triangular(call) && a->rows > LEAF && !stays_whole)
            return execute_parts(l, call, split_triangle);
        /* Perhaps it was too large for the vendor's integers. */
        if (!is_triangular(call) && c->packing == BMX_DENSE &&
            stored_elements(a) + stored_elements(&call->operand[BMX_B]) + stored_elements(c) > 1e6)
            return execute_parts(l, call, split);
    }
    return unless_out_of_memory(l, call, execute_strided(l, call));
}

bool vendor_takes(const lane *l, const lowering *lowered) {
    return !lowered->is_hopeless && lowered->misfit == NO_MISFIT &&
           vendor_can_run(l, &lowered->vendor);
}

bmx_status execute_product(lane *l, const bmx_call *call) {
    lowering lowered;
    lower_product(call, &lowered);
    if (lowered.is_hopeless)
        return run_without_vendor(l, call, false);
    if (lowered.misfit != NO_MISFIT)
        return stage_misfit(l, &lowered);
    if (!vendor_takes(l, &lowered))
        return run_without_vendor(l, call, true);
    if (call->operand[BMX_C].structure == BMX_HERMITIAN && reads_operand(call, BMX_C))
        TRY(clear_imaginary_diagonal(l, &call->operand[BMX_C]));
    return execute_lowered(l, &lowered);
}
