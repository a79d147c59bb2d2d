/* Calls whose alpha or beta is an element on the device. Vendors' routines take those from the
 * host or read what a zero should hide, so our kernel applies them, with no wait. */
#include "execute/execute.h"

static bmx_call without_factors(const bmx_call *call) {
    bmx_call plain = *call;
    plain.alpha = ONE;
    plain.beta = ZERO;
    plain.operand[BMX_ALPHA] = plain.operand[BMX_BETA] = (bmx_operand){0};
    return plain;
}

/* C = alpha term + beta C */
static bmx_status update(queue *q, bmx_call call, bmx_operand term) {
    call.operation = BMX_OP_UPDATE;
    call.operand[BMX_A] = term;
    call.operand[BMX_B] = (bmx_operand){0};
    return execute_level1(q, &call);
}

bmx_status execute_through_workspace(queue *q, const bmx_call *call) {
    bmx_operand like = call->operand[BMX_C];
    const bmx_structure structure = like.structure;
    WORKSPACE(w);
    like.structure = call->operation == BMX_OP_RANK_K ? like.structure : BMX_GENERAL;
    TRY(take_workspace(q, like, false, &w));
    const bmx_operand product = w.view;
    bmx_call plain = without_factors(call);
    plain.operand[BMX_C] = product;
    if (call->operation == BMX_OP_RANK_2K)
        plain = product_call(&plain, call->operand[BMX_A],
                             reflected(call->operand[BMX_B], structure), product);
    TRY(execute_product(q, &plain));
    TRY(update(q, *call, product));
    if (call->operation != BMX_OP_RANK_2K)
        return BMX_OK;
    bmx_call second = *call;
    accumulate(&second);
    if (structure == BMX_HERMITIAN)
        conjugate_alpha(&second);
    return update(q, second, reflected(product, structure));
}

bmx_status execute_resident_product(queue *q, const bmx_call *call) {
    const bmx_call scaling = scaling_call(call);
    bmx_call plain = without_factors(call);
    if (is_triangular(call)) {
        TRY(execute_product(q, &plain));
        return execute_level1(q, &scaling);
    }
    lowering lowered;
    lower_product(call, &lowered);
    if (form_of(call) == FORM_OUTER)
        return execute_strided(q, &lowered.views);
    /* A workspace could run out of memory after C has been scaled. */
    const bool needs_workspace =
        lowered.to_copy != NOTHING_TO_COPY || (is_gemmt(call) && !vendor_takes(q, &lowered));
    if (!has_operand(call, BMX_ALPHA) && !needs_workspace) {
        plain.alpha = call->alpha;
        accumulate(&plain);
        TRY(execute_level1(q, &scaling));
        return execute_product(q, &plain);
    }
    return execute_through_workspace(q, call);
}

static bool may_be_overwritten(const bmx_call *call, int factor) {
    const bmx_operand *element = &call->operand[factor];
    for (int slot = BMX_B; element->type && slot <= BMX_C; slot++) {
        int64_t lowest, highest;
        index_range(&call->operand[slot], &lowest, &highest);
        if (writes_operand(call, slot) && call->operand[slot].buffer == element->buffer &&
            element->offset >= lowest && element->offset <= highest)
            return true;
    }
    return false;
}

int endangered_factor(const bmx_call *call) {
    return may_be_overwritten(call, BMX_ALPHA)  ? BMX_ALPHA
           : may_be_overwritten(call, BMX_BETA) ? BMX_BETA
                                                : 0;
}

bmx_status execute_on_saved_factor(queue *q, const bmx_call *call, int factor) {
    bmx_call saved = *call;
    WORKSPACE(copy);
    TRY(take_workspace(q, call->operand[factor], false, &copy));
    TRY(execute_copy(q, call->operand[factor], copy.view));
    saved.operand[factor] = copy.view;
    return execute(q, &saved);
}
