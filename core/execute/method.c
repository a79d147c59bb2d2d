/* Recasting a product that the vendor's own routine runs slowly. */
#include "execute/execute.h"

/* A faster method is not worth evicting a Mat, or failing. */
static bool take_spare_workspace(lane *l, bmx_operand like, bmx_operand *workspace, block **room) {
    like.structure = BMX_GENERAL;
    return pool_rounded(like.rows * like.cols * size_of(like.type)) <= pool_room(l->device) &&
           take_workspace(l, &like, workspace, room) == BMX_OK;
}

static bmx_status run_out_of_place(lane *l, bmx_vendor_call call, bmx_operand source) {
    TRY(execute_copy(l, call.stored->operand[BMX_C], source));
    call.args.operand[BMX_B] = argument_of(&source, source.rows);
    return lane_run_vendor(l, &call);
}

static bmx_status run_as_gemm(lane *l, bmx_call views, bmx_operand whole) {
    TRY(execute_copy(l, views.operand[BMX_A], whole));
    views.operand[BMX_A] = whole;
    return execute_product(l, &views);
}

bmx_status execute_lowered(lane *l, const lowering *lowered) {
    const device *d = l->device;
    const bmx_method method = d->backend->blas.best_method
                                  ? d->backend->blas.best_method(d->handle, &lowered->vendor)
                                  : BMX_AS_IT_IS;
    if (method == BMX_IN_HALVES)
        return execute_parts(l, &lowered->views, split_triangle);
    if (method == BMX_OUR_KERNEL)
        return execute_strided(l, &lowered->views);
    bmx_operand workspace;
    block *room;
    if (method == BMX_AS_IT_IS ||
        !take_spare_workspace(l, lowered->stored.operand[method == BMX_AS_GEMM ? BMX_A : BMX_C],
                              &workspace, &room))
        return lane_run_vendor(l, &lowered->vendor);
    const bmx_status status = method == BMX_AS_GEMM
                                  ? run_as_gemm(l, lowered->views, workspace)
                                  : run_out_of_place(l, lowered->vendor, workspace);
    pool_give_after(l, room);
    return status;
}
