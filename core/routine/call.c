#include "routine/call.h"

#include <math.h>

void transpose_call(bmx_call *call) {
    bmx_operand *const a = &call->operand[BMX_A], *const b = &call->operand[BMX_B];
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (slot != BMX_A || call->operation != BMX_OP_ROTM)
            call->operand[slot] = transposed(call->operand[slot]);
    if (call->operation == BMX_OP_MULTIPLY && a->structure == BMX_GENERAL) {
        const bmx_operand first = *a;
        *a = *b;
        *b = first;
    }
}

void conjugate_alpha(bmx_call *call) {
    call->alpha.im = -call->alpha.im;
    call->operand[BMX_ALPHA] = conjugated(call->operand[BMX_ALPHA]);
}

void negate_alpha(bmx_call *call) {
    call->alpha.re = -call->alpha.re;
    call->alpha.im = -call->alpha.im;
    call->alpha.negate = has_operand(call, BMX_ALPHA) && !call->alpha.negate;
}

void conjugate_call(bmx_call *call) {
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        call->operand[slot] = conjugated(call->operand[slot]);
    call->alpha.im = -call->alpha.im;
    call->beta.im = -call->beta.im;
}

bmx_call copy_call(bmx_operand from, bmx_operand to) {
    const bmx_type precision = real_type(is_double(to.type) ? to.type : from.type);
    return (bmx_call){.routine = BMX_LACPY,
                      .operation = BMX_OP_COPY,
                      .type = is_complex(to.type) ? complex_type(precision) : precision,
                      .operand = {[BMX_A] = from, [BMX_C] = to}};
}

bmx_call scaling_call(const bmx_call *call) {
    const bool by_alpha = is_triangular(call);
    return (bmx_call){.routine = BMX_SCAL,
                      .operation = BMX_OP_UPDATE,
                      .type = call->type,
                      .alpha = ZERO,
                      .beta = by_alpha ? call->alpha : call->beta,
                      .operand = {[BMX_C] = call->operand[BMX_C],
                                  [BMX_BETA] = call->operand[by_alpha ? BMX_ALPHA : BMX_BETA]}};
}

bmx_call product_call(const bmx_call *like, bmx_operand a, bmx_operand b, bmx_operand c) {
    const routine_form form = form_of(like);
    bmx_call call = *like;
    call.routine = form == FORM_MATVEC ? BMX_GEMV : form == FORM_OUTER ? BMX_GER : BMX_GEMM;
    call.operation = BMX_OP_MULTIPLY;
    call.operand[BMX_A] = a;
    call.operand[BMX_B] = b;
    call.operand[BMX_C] = c;
    return call;
}

void accumulate(bmx_call *call) {
    call->beta = ONE;
    call->operand[BMX_BETA] = (bmx_operand){0};
}

static bool is_finite(bmx_factor factor) {
    return isfinite(factor.re) && isfinite(factor.im);
}

int normalise(const bmx_call *call, bmx_call steps[2]) {
    if (!is_reduction(call) && is_empty(&call->operand[BMX_C]))
        return 0;
    const bool adds_nothing = factor_is(call, BMX_ALPHA, 0);
    if (adds_nothing && operation_traits(call)->skips_zero_alpha)
        return 0;
    if (!is_product(call) && !(adds_nothing && operation_traits(call)->has_beta)) {
        steps[0] = *call;
        return 1;
    }
    if (adds_nothing || call->operand[BMX_A].cols == 0) {
        steps[0] = scaling_call(call);
        return factor_is(&steps[0], BMX_BETA, 1) ? 0 : 1;
    }
    if (is_finite(is_triangular(call) ? call->alpha : call->beta)) {
        steps[0] = *call;
        return 1;
    }
    /* Some libraries take a NaN factor of C for 0. */
    steps[0] = scaling_call(call);
    steps[1] = *call;
    *(is_triangular(call) ? &steps[1].alpha : &steps[1].beta) = ONE;
    return 2;
}
