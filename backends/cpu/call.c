/* Calling a library by its own conventions. */
#include "cpu/callers.h"
#include "cpu/library.h"
#include "kernels/operand.h"

/* A function of one vector ignores the last two arguments. */
static void call_reduction(bmx_function function, const bmx_family *family, const bmx_call *call) {
    typedef const void *any;
    const bmx_operand *x = &call->operand[BMX_A], *y = &call->operand[BMX_B];
    void *result = address_of(&call->operand[BMX_C]);
    any second = y->type ? address_of(y) : NULL;
    if (family->returns_by_argument && has_complex_type(call->operand[BMX_C].type))
        ((void (*)(void *, any, any, any, any, any))function)(result, &call->n, address_of(x),
                                                              &x->ld, second, &y->ld);
    else
        *(float *)result = (float)((double (*)(any, any, any, any, any))function)(
            &call->n, address_of(x), &x->ld, second, &y->ld);
}

/* A 64-bit integer that fits starts with its 32-bit value, so Fortran needs only one caller. */
void call_library(bmx_function function, const bmx_family *family, const bmx_call *call) {
    const bmx_operation operation = call->operation;
    const bool returns =
        operation == BMX_OP_DOT || operation == BMX_OP_NRM2 || operation == BMX_OP_ASUM;
    const bmx_type result = call->operand[BMX_C].type;
    if (!family->is_fortran)
        (family->integer_size == 8 ? call_cblas_64 : call_cblas)(function, call);
    else if (returns && (has_complex_type(result) ? family->returns_by_argument
                                                  : result == BMX_F32 && family->returns_double))
        call_reduction(function, family, call);
    else
        call_fortran_64(function, call);
}
