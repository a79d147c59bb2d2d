/* Brings every operation down to the few that our kernels have. */
#include "execute/execute.h"

static bmx_status run_kernel(queue *q, bmx_call call) {
    return queue_run_kernel(q, &call);
}

static bmx_status rank_update(queue *q, const bmx_call *call) {
    const bmx_operand a = call->operand[BMX_A], c = call->operand[BMX_C];
    const bmx_operand b = has_operand(call, BMX_B) ? call->operand[BMX_B] : a;
    TRY(run_kernel(q, product_call(call, a, reflected(b, c.structure), c)));
    if (call->operation == BMX_OP_RANK_K)
        return BMX_OK;
    bmx_call second = product_call(call, b, reflected(a, c.structure), c);
    accumulate(&second);
    if (c.structure == BMX_HERMITIAN)
        conjugate_alpha(&second);
    return run_kernel(q, second);
}

static bmx_status triangular_product(queue *q, const bmx_call *call) {
    const bmx_operand c = call->operand[BMX_C];
    WORKSPACE(old);
    TRY(take_workspace(q, c, false, &old));
    bmx_call product = product_call(call, call->operand[BMX_A], old.view, c);
    product.beta = ZERO;
    TRY(run_kernel(q, copy_call(c, old.view)));
    return run_kernel(q, product);
}

bmx_status execute_strided(queue *q, const bmx_call *call) {
    if (is_rank_update(call))
        return rank_update(q, call);
    if (call->operation == BMX_OP_TRI_MULTIPLY)
        return triangular_product(q, call);
    if (call->operation != BMX_OP_TRI_SOLVE || factor_is(call, BMX_ALPHA, 1))
        return queue_run_kernel(q, call);
    bmx_call unscaled = *call;
    unscaled.alpha = ONE;
    TRY(run_kernel(q, scaling_call(call)));
    return run_kernel(q, unscaled);
}
