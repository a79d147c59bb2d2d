/* Recasting a product that the vendor's own routine runs slowly. */
#include "execute/execute.h"

/* A faster method is not worth evicting a Mat, or failing. */
static bool take_spare_workspace(lane *l, bmx_operand like, workspace *w) {
    like.structure = BMX_GENERAL;
    return pool_rounded(like.rows * like.cols * size_of(like.type)) <= pool_room(l->device) &&
           take_workspace(l, like, false, w) == BMX_OK;
}

bmx_status execute_lowered(lane *l, const lowering *lowered) {
    const device *d = l->device;
    const bmx_method method = d->backend->blas.best_method
                                  ? d->backend->blas.best_method(d->handle, &lowered->vendor)
                                  : BMX_AS_IT_IS;
    if (method == BMX_AS_IT_IS)
        return lane_run_vendor(l, &lowered->vendor);
    if (method == BMX_IN_HALVES)
        return execute_parts(l, &lowered->views, split_triangle);
    if (method == BMX_OUR_KERNEL)
        return execute_strided(l, &lowered->views);
    bmx_vendor_call vendor = lowered->vendor;
    bmx_call views = lowered->views;
    WORKSPACE(copy);
    if (method == BMX_AS_GEMM && take_spare_workspace(l, lowered->stored.operand[BMX_A], &copy)) {
        TRY(execute_copy(l, views.operand[BMX_A], copy.view));
        views.operand[BMX_A] = copy.view;
        return execute_product(l, &views);
    }
    if (method == BMX_OUT_OF_PLACE &&
        take_spare_workspace(l, lowered->stored.operand[BMX_C], &copy)) {
        TRY(execute_copy(l, lowered->stored.operand[BMX_C], copy.view));
        vendor.args.operand[BMX_B] = argument_of(&copy.view, copy.view.rows);
    }
    return lane_run_vendor(l, &vendor);
}
