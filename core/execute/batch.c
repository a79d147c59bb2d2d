/* A batch: as the vendor's batched routine, as one launch of ours, or a member at a time. */
#include "execute/execute.h"

/* Our kernels count threads in 32 bits, and give each member at least one. */
enum { MAX_MEMBERS = 1 << 24 };

/* Beyond this, the vendor's speed makes up for a launch per member. */
static const double max_flops_for_our_kernels = 2e6;

static bool suits_our_kernels(const queue *q, const bmx_call *call) {
    const double members = (double)call->operand[BMX_C].batch_count;
    return !q->device->info.is_host && !has_half_operand(call) &&
           (!is_product(call) || flops_of(call) <= members * max_flops_for_our_kernels);
}

static bmx_status run_our_kernels(queue *q, const bmx_call *call) {
    if (!is_triangular(call) || !has_resident_factor(call))
        return execute_strided(q, call);
    /* Scaling comes last, so that a factor of 0 hides the triangle's NaNs. */
    const bmx_call scaling = scaling_call(call);
    bmx_call unscaled = *call;
    unscaled.alpha = ONE;
    unscaled.operand[BMX_ALPHA] = (bmx_operand){0};
    TRY(execute_strided(q, &unscaled));
    return execute_strided(q, &scaling);
}

static bmx_status run_in_parts(queue *q, const bmx_call *call, int64_t members_each) {
    const int64_t count = call->operand[BMX_C].batch_count;
    for (int64_t first = 0; first < count; first += members_each) {
        const bmx_call part = bmx_members(call, first, min(members_each, count - first));
        TRY(execute(q, &part));
    }
    return BMX_OK;
}

bmx_status execute_batch(queue *q, const bmx_call *call) {
    if (call->operand[BMX_C].batch_count > MAX_MEMBERS)
        return run_in_parts(q, call, MAX_MEMBERS);
    if (is_product(call) && !has_resident_factor(call)) {
        lowering lowered;
        lower_product(call, &lowered);
        if (vendor_takes(q, &lowered))
            return execute_lowered(q, &lowered);
    }
    return suits_our_kernels(q, call) ? run_our_kernels(q, call) : run_in_parts(q, call, 1);
}
