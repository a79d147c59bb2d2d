#include "native/request.h"

#include <blasmux/matrix.h>

static bmx_status fill(const char *function, bmx_ctx *ctx, bmx_scalar value, bmx_scalar diagonal,
                       const bmx_mat *a) {
    request r = new_request(function, ctx, BMX_LASET);
    take_mat(&r, BMX_C, "a", a, AS_ANY_STRUCTURE | OR_PACKED | OR_HALF);
    take_factor(&r, BMX_ALPHA, "value", &value, false);
    take_factor(&r, BMX_BETA, "value", &diagonal, false);
    return submit(&r);
}

bmx_status bmx_fill(bmx_ctx *ctx, bmx_scalar value, bmx_mat a) {
    return fill(__func__, ctx, value, value, &a);
}

bmx_status bmx_identity(bmx_ctx *ctx, bmx_mat a) {
    return fill(__func__, ctx, bmx_real(0), bmx_real(1), &a);
}

bmx_status bmx_axpby(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_scalar beta, bmx_mat y) {
    request r = new_request(__func__, ctx, BMX_GEADD);
    take_pair(&r, BMX_A, &x, BMX_C, &y, 0);
    take_factor(&r, BMX_ALPHA, "alpha", &alpha, false);
    take_factor(&r, BMX_BETA, "beta", &beta, false);
    return submit(&r);
}

bmx_status bmx_divide_or_zero(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_mat z) {
    request r = new_request(__func__, ctx, BMX_DIVIDE);
    take_pair(&r, BMX_A, &x, BMX_B, &y, 0);
    const bmx_operand *first = &r.call.operand[BMX_A];
    take_mat(&r, BMX_C, "z", &z, first->cols == 1 ? AS_VECTOR : AS_GENERAL);
    require_shape(&r, BMX_C, first->rows, first->cols, "like x");
    return submit(&r);
}

bmx_status bmx_convert(bmx_ctx *ctx, bmx_mat x, bmx_mat y) {
    request r = new_request(__func__, ctx, BMX_CONVERT);
    take_pair(&r, BMX_A, &x, BMX_C, &y, OF_OWN_TYPE);
    for (int slot = BMX_A; slot <= BMX_C; slot += BMX_C) {
        const bmx_type type = r.call.operand[slot].type;
        require(&r, is_floating(type) || is_half(type), "%s is %s, which is no floating type",
                r.names[slot], type_name(type));
    }
    require(&r, is_complex(y.type) || !is_complex(x.type), "x is %s, but y is %s, which is real",
            type_name(x.type), type_name(y.type));
    r.call.type = copy_call(r.call.operand[BMX_A], r.call.operand[BMX_C]).type;
    return submit(&r);
}

bmx_status bmx_norm(bmx_ctx *ctx, bmx_norm_kind kind, bmx_mat a, bmx_mat result) {
    request r = new_request(__func__, ctx,
                            kind == BMX_NORM_ONE   ? BMX_LANGE_ONE
                            : kind == BMX_NORM_INF ? BMX_LANGE_INF
                                                   : BMX_LANGE_MAX);
    require(&r, kind >= BMX_NORM_MAX && kind <= BMX_NORM_INF,
            "kind is %d, not BMX_NORM_MAX, BMX_NORM_ONE or BMX_NORM_INF", kind);
    take_mat(&r, BMX_A, "a", &a, AS_ANY_STRUCTURE | OR_BAND | OR_PACKED);
    take_result(&r, &result);
    return submit(&r);
}
