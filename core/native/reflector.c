#include "native/request.h"

#include <blasmux/reflector.h>

static bmx_status make_reflectors(const char *function, bmx_ctx *ctx, const bmx_mat *alpha,
                                  const bmx_mat *x, int x_allowed, const bmx_mat *tau) {
    request r = new_request(function, ctx, BMX_LARFG);
    take_mat(&r, BMX_B, "alpha", alpha, AS_VECTOR);
    take_mat(&r, BMX_A, "x", x, x_allowed);
    take_mat(&r, BMX_C, "tau", tau, AS_VECTOR);
    for (int slot = BMX_B; slot <= BMX_C; slot++) {
        require_shape(&r, slot, r.call.operand[BMX_A].cols, 1, "for the reflectors in x");
        r.call.operand[slot] = transposed(r.call.operand[slot]);
    }
    return submit(&r);
}

bmx_status bmx_larfg(bmx_ctx *ctx, bmx_mat alpha, bmx_mat x, bmx_mat tau) {
    return make_reflectors(__func__, ctx, &alpha, &x, AS_VECTOR, &tau);
}

bmx_status bmx_larfg_cols(bmx_ctx *ctx, bmx_mat alpha, bmx_mat x, bmx_mat tau) {
    return make_reflectors(__func__, ctx, &alpha, &x, AS_GENERAL, &tau);
}

bmx_status bmx_larf(bmx_ctx *ctx, bmx_side side, bmx_mat x, bmx_scalar tau, bmx_mat c) {
    const bool is_right = side == BMX_RIGHT;
    request r = new_request(__func__, ctx, BMX_LARF);
    take_side(&r, side);
    take_mat(&r, BMX_A, "x", &x, AS_VECTOR);
    take_mat(&r, BMX_C, "c", &c, AS_GENERAL);
    require_shape(&r, BMX_A, max(0, (is_right ? c.cols : c.rows) - 1), 1,
                  is_right ? "for the columns of c after its first"
                           : "for the rows of c after its first");
    take_factor(&r, BMX_ALPHA, "tau", &tau, false);
    if (is_right) {
        r.call.operand[BMX_A] = conjugated(r.call.operand[BMX_A]);
        r.call.operand[BMX_C] = transposed(r.call.operand[BMX_C]);
    }
    return submit(&r);
}
