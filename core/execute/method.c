/* Recasting a product that the vendor's own routine runs slowly. */
#include "execute/execute.h"

bool take_spare_workspace(queue *q, bmx_operand like, workspace *w) {
    like.structure = BMX_GENERAL;
    return pool_rounded(like.rows * like.cols * size_of(like.type)) <= pool_available(q->device) &&
           take_workspace(q, like, false, w) == BMX_OK;
}

bool take_spare_bytes(queue *q, int64_t bytes, workspace *w) {
    return take_spare_workspace(q, dense_operand(NULL, BMX_F32, divide_up(bytes, 4), 1, 0), w);
}

bmx_status execute_lowered(queue *q, const lowering *lowered) {
    const device *d = q->device;
    const bmx_method method = d->backend->blas.best_method
                                  ? d->backend->blas.best_method(d->handle, &lowered->vendor)
                                  : BMX_AS_IT_IS;
    if (method == BMX_AS_IT_IS)
        return queue_run_vendor(q, &lowered->vendor);
    if (method == BMX_IN_HALVES)
        return execute_parts(q, &lowered->views, split_structure);
    if (method == BMX_OUR_KERNEL)
        return execute_strided(q, &lowered->views);
    bmx_vendor_call vendor = lowered->vendor;
    bmx_call views = lowered->views;
    WORKSPACE(copy);
    if (method == BMX_AS_GEMM && take_spare_workspace(q, lowered->stored.operand[BMX_A], &copy)) {
        TRY(execute_copy(q, views.operand[BMX_A], copy.view));
        views.operand[BMX_A] = copy.view;
        return execute_product(q, &views);
    }
    if (method == BMX_OUT_OF_PLACE &&
        take_spare_workspace(q, lowered->stored.operand[BMX_C], &copy)) {
        TRY(execute_copy(q, lowered->stored.operand[BMX_C], copy.view));
        vendor.args.operand[BMX_B] = argument_of(&copy.view, copy.view.rows);
    }
    const int64_t bytes = method == BMX_WITH_WORKSPACE ? vendor_workspace_bytes(q, &vendor) : 0;
    if (bytes > 0 && take_spare_bytes(q, bytes, &copy))
        vendor.workspace = copy.view.buffer;
    return queue_run_vendor(q, &vendor);
}
