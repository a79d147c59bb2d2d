#include "native/request.h"

bmx_status bmx_gemm(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_mat b, bmx_scalar beta,
                    bmx_mat c) {
    /* A structured factor goes in slot A, on the left of the transposed product. */
    const bool is_right = b.structure && !a.structure;
    request r = new_request(__func__, ctx, BMX_GEMM);
    const int usual = AS_GENERAL | OR_BATCH, mirrored = is_half(a.type) ? 0 : AS_MIRRORED;
    const bool widens = is_half(a.type) && c.type == BMX_F32;
    take_mat(&r, is_right ? BMX_B : BMX_A, "a", &a, usual | mirrored | OR_HALF);
    take_mat(&r, is_right ? BMX_A : BMX_B, "b", &b, usual | (is_right ? mirrored : 0));
    take_mat(&r, BMX_C, "c", &c,
             usual | (widens ? OF_OWN_TYPE : 0) |
                 (a.structure || b.structure || !mirrored ? 0 : AS_TRIANGULAR));
    require(&r, a.cols == b.rows, "a is %ld x %ld and b is %ld x %ld: a's columns must be b's rows",
            a.rows, a.cols, b.rows, b.cols);
    require_shape(&r, BMX_C, a.rows, b.cols, "for a times b");
    take_factor(&r, BMX_ALPHA, "alpha", &alpha, false);
    take_factor(&r, BMX_BETA, "beta", &beta, false);
    if (is_right) {
        r.args.side = BMX_RIGHT;
        for (int slot = BMX_A; slot <= BMX_C; slot++)
            r.call.operand[slot] = transposed(r.call.operand[slot]);
    }
    return submit(&r);
}

/* `b` is NULL for syrk. */
static bmx_status rank_update(const char *function, bmx_ctx *ctx, const bmx_scalar *alpha,
                              const bmx_mat *a, const bmx_mat *b, const bmx_scalar *beta,
                              const bmx_mat *c) {
    const bool is_hermitian = c->structure == BMX_HERMITIAN;
    request r = new_request(function, ctx, b ? BMX_SYR2K : BMX_SYRK);
    take_mat(&r, BMX_A, "a", a, AS_GENERAL);
    if (b) {
        take_mat(&r, BMX_B, "b", b, AS_GENERAL);
        require_shape(&r, BMX_B, a->rows, a->cols, "like a");
    }
    take_mat(&r, BMX_C, "c", c, AS_MIRRORED);
    require_shape(&r, BMX_C, a->rows, a->rows, "for the rows of a");
    take_factor(&r, BMX_ALPHA, "alpha", alpha, is_hermitian && !b);
    take_factor(&r, BMX_BETA, "beta", beta, is_hermitian);
    return submit(&r);
}

bmx_status bmx_syrk(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_scalar beta, bmx_mat c) {
    return rank_update(__func__, ctx, &alpha, &a, NULL, &beta, &c);
}

bmx_status bmx_syr2k(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_mat b, bmx_scalar beta,
                     bmx_mat c) {
    return rank_update(__func__, ctx, &alpha, &a, &b, &beta, &c);
}

static bmx_status triangular(const char *function, bmx_ctx *ctx, bmx_routine routine, bmx_side side,
                             const bmx_scalar *alpha, const bmx_mat *a, const bmx_mat *b) {
    request r = new_request(function, ctx, routine);
    take_side(&r, side);
    const int batch = routine == BMX_TRSM ? OR_BATCH : 0;
    take_mat(&r, BMX_A, "a", a, AS_TRIANGULAR | batch);
    take_mat(&r, BMX_C, "b", b, AS_GENERAL | batch);
    if (side == BMX_LEFT)
        require_shape(&r, BMX_C, a->rows, b->cols, "with a on its left");
    else
        require_shape(&r, BMX_C, b->rows, a->rows, "with a on its right");
    take_factor(&r, BMX_ALPHA, "alpha", alpha, false);
    if (side == BMX_RIGHT)
        transpose_call(&r.call);
    return submit(&r);
}

bmx_status bmx_trmm(bmx_ctx *ctx, bmx_side side, bmx_scalar alpha, bmx_mat a, bmx_mat b) {
    return triangular(__func__, ctx, BMX_TRMM, side, &alpha, &a, &b);
}

bmx_status bmx_trsm(bmx_ctx *ctx, bmx_side side, bmx_scalar alpha, bmx_mat a, bmx_mat b) {
    return triangular(__func__, ctx, BMX_TRSM, side, &alpha, &a, &b);
}
