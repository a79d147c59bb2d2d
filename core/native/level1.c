#include "native/request.h"

bmx_status bmx_copy(bmx_ctx *ctx, bmx_mat x, bmx_mat y) {
    const bool is_plain = !x.structure && !x.packing && !y.structure && !y.packing;
    request r = new_request(__func__, ctx,
                            !is_plain         ? BMX_LACPY
                            : is_half(x.type) ? BMX_CONVERT
                                              : BMX_COPY);
    if (is_plain) {
        take_pair(&r, BMX_A, &x, BMX_C, &y, OR_HALF);
    } else {
        take_mat(&r, BMX_A, "x", &x,
                 AS_ANY_STRUCTURE | OR_BAND | OR_PACKED | (x.structure || x.packing ? 0 : OR_HALF));
        take_mat(&r, BMX_C, "y", &y, AS_ANY_STRUCTURE | OR_PACKED);
        require_shape(&r, BMX_C, x.rows, x.cols, "like x");
    }
    return submit(&r);
}

bmx_status bmx_swap(bmx_ctx *ctx, bmx_mat x, bmx_mat y) {
    request r = new_request(__func__, ctx, BMX_SWAP);
    take_pair(&r, BMX_B, &x, BMX_C, &y, 0);
    return submit(&r);
}

bmx_status bmx_scal(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x) {
    request r = new_request(__func__, ctx, BMX_SCAL);
    take_mat(&r, BMX_C, "x", &x, AS_GENERAL);
    take_factor(&r, BMX_ALPHA, "alpha", &alpha, false);
    return submit(&r);
}

bmx_status bmx_axpy(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat y) {
    request r = new_request(__func__, ctx, BMX_AXPY);
    take_pair(&r, BMX_A, &x, BMX_C, &y, 0);
    take_factor(&r, BMX_ALPHA, "alpha", &alpha, false);
    return submit(&r);
}

bmx_status bmx_dot(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_mat result) {
    request r = new_request(__func__, ctx, BMX_DOT);
    take_pair(&r, BMX_A, &x, BMX_B, &y, 0);
    take_result(&r, &result);
    return submit(&r);
}

bmx_status bmx_nrm2(bmx_ctx *ctx, bmx_mat x, bmx_mat result) {
    request r = new_request(__func__, ctx, BMX_NRM2);
    take_mat(&r, BMX_A, "x", &x, AS_GENERAL);
    take_result(&r, &result);
    return submit(&r);
}

bmx_status bmx_asum(bmx_ctx *ctx, bmx_mat x, bmx_mat result) {
    request r = new_request(__func__, ctx, BMX_ASUM);
    take_mat(&r, BMX_A, "x", &x, AS_GENERAL);
    take_result(&r, &result);
    return submit(&r);
}

bmx_status bmx_iamax(bmx_ctx *ctx, bmx_mat x, bmx_mat index) {
    request r = new_request(__func__, ctx, BMX_IAMAX);
    take_mat(&r, BMX_A, "x", &x, AS_VECTOR);
    take_mat(&r, BMX_C, "index", &index, AS_GENERAL | OF_OWN_TYPE);
    require_shape(&r, BMX_C, 1, 1, "to hold one number");
    require(&r, index.type == BMX_I32 || index.type == BMX_I64,
            "index is %s, but must be BMX_I32 or BMX_I64", type_name(index.type));
    require(&r, index.type == BMX_I64 || r.call.operand[BMX_A].rows - 1 <= INT32_MAX,
            "index is BMX_I32, which cannot count the %ld elements of x",
            r.call.operand[BMX_A].rows);
    return submit(&r);
}

bmx_status bmx_rot(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_scalar c, bmx_scalar s) {
    request r = new_request(__func__, ctx, BMX_ROT);
    take_pair(&r, BMX_B, &x, BMX_C, &y, 0);
    take_factor(&r, BMX_ALPHA, "c", &c, true);
    take_factor(&r, BMX_BETA, "s", &s, false);
    return submit(&r);
}

bmx_status bmx_rotm(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_mat param) {
    request r = new_request(__func__, ctx, BMX_ROTM);
    take_pair(&r, BMX_B, &x, BMX_C, &y, 0);
    take_mat(&r, BMX_A, "param", &param, AS_VECTOR);
    require_shape(&r, BMX_A, 5, 1, "as in BLAS");
    require(&r, !is_complex(r.call.type), "x is %s, but must be real", type_name(r.call.type));
    return submit(&r);
}
