#include "native/request.h"

bmx_status bmx_gemv(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_mat x, bmx_scalar beta,
                    bmx_mat y) {
    request r = new_request(__func__, ctx, BMX_GEMV);
    take_mat(&r, BMX_A, "a", &a, AS_GENERAL | AS_MIRRORED | OR_BAND | OR_PACKED | OR_BATCH);
    take_mat(&r, BMX_B, "x", &x, AS_VECTOR | OR_BATCH);
    take_mat(&r, BMX_C, "y", &y, AS_VECTOR | OR_BATCH);
    require_shape(&r, BMX_B, a.cols, 1, "for the columns of a");
    require_shape(&r, BMX_C, a.rows, 1, "for the rows of a");
    take_factor(&r, BMX_ALPHA, "alpha", &alpha, false);
    take_factor(&r, BMX_BETA, "beta", &beta, false);
    return submit(&r);
}

static bmx_status triangular(const char *function, bmx_ctx *ctx, bmx_routine routine,
                             const bmx_mat *a, const bmx_mat *x) {
    request r = new_request(function, ctx, routine);
    take_mat(&r, BMX_A, "a", a, AS_TRIANGULAR | OR_BAND | OR_PACKED);
    take_mat(&r, BMX_C, "x", x, AS_VECTOR);
    require_shape(&r, BMX_C, a->rows, 1, "for the order of a");
    return submit(&r);
}

bmx_status bmx_trmv(bmx_ctx *ctx, bmx_mat a, bmx_mat x) {
    return triangular(__func__, ctx, BMX_TRMV, &a, &x);
}

bmx_status bmx_trsv(bmx_ctx *ctx, bmx_mat a, bmx_mat x) {
    return triangular(__func__, ctx, BMX_TRSV, &a, &x);
}

/* `y` is NULL for syr. */
static bmx_status outer(const char *function, bmx_ctx *ctx, bmx_routine routine,
                        const bmx_scalar *alpha, const bmx_mat *x, const bmx_mat *y,
                        const bmx_mat *a) {
    request r = new_request(function, ctx, routine);
    take_mat(&r, BMX_A, "x", x, AS_VECTOR);
    if (y)
        take_mat(&r, BMX_B, "y", y, AS_VECTOR);
    take_mat(&r, BMX_C, "a", a, routine == BMX_GER ? AS_GENERAL : AS_MIRRORED | OR_PACKED);
    require_shape(&r, BMX_A, a->rows, 1, "for the rows of a");
    if (y)
        require_shape(&r, BMX_B, a->cols, 1, "for the columns of a");
    if (routine == BMX_GER)
        r.call.operand[BMX_B] = transposed(r.call.operand[BMX_B]);
    take_factor(&r, BMX_ALPHA, "alpha", alpha, !y && a->structure == BMX_HERMITIAN);
    return submit(&r);
}

bmx_status bmx_ger(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat y, bmx_mat a) {
    return outer(__func__, ctx, BMX_GER, &alpha, &x, &y, &a);
}

bmx_status bmx_syr(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat a) {
    return outer(__func__, ctx, BMX_SYR, &alpha, &x, NULL, &a);
}

bmx_status bmx_syr2(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat y, bmx_mat a) {
    return outer(__func__, ctx, BMX_SYR2, &alpha, &x, &y, &a);
}
