/* Brings every operation down to the few that our kernels have. */
#include "execute/execute.h"

static bmx_status run_kernel(lane *l, bmx_call call) {
    return lane_run_kernel(l, &call);
}

static bmx_status rank_update(lane *l, const bmx_call *call) {
    const bmx_operand a = call->operand[BMX_A], c = call->operand[BMX_C];
    const bmx_operand b = has_operand(call, BMX_B) ? call->operand[BMX_B] : a;
    TRY(run_kernel(l, product_call(call, a, reflected(b, c.structure), c)));
    if (call->operation == BMX_OP_RANK_K)
        return BMX_OK;
    bmx_call second = product_call(call, b, reflected(a, c.structure), c);
    accumulate(&second);
    if (c.structure == BMX_HERMITIAN)
        conjugate_alpha(&second);
    return run_kernel(l, second);
}

static bmx_status triangular_product(lane *l, const bmx_call *call) {
    const bmx_operand c = call->operand[BMX_C];
    bmx_operand old;
    block *room;
    TRY(take_workspace(l, &c, &old, &room));
    bmx_call product = product_call(call, call->operand[BMX_A], old, c);
    product.beta = ZERO;
    bmx_status status = run_kernel(l, copy_call(c, old));
    if (status == BMX_OK)
        status = run_kernel(l, product);
    pool_give_after(l, room);
    return status;
}

bmx_status execute_strided(lane *l, const bmx_call *call) {
    if (is_rank_update(call))
        return rank_update(l, call);
    if (call->operation == BMX_OP_TRI_MULTIPLY)
        return triangular_product(l, call);
    if (call->operation != BMX_OP_TRI_SOLVE || factor_is(call, BMX_ALPHA, 1))
        return run_kernel(l, *call);
    bmx_call unscaled = *call;
    unscaled.alpha = ONE;
    TRY(run_kernel(l, scaling_call(call)));
    return run_kernel(l, unscaled);
}
