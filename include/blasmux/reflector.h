/* Householder reflectors H = I - tau v v^H, by the rules of blas.h. As in LAPACK's factorizations,
 * v is 1 followed by x, and the 1 is not stored. */
#ifndef BLASMUX_REFLECTOR_H
#define BLASMUX_REFLECTOR_H

#include <blasmux/context.h>
#include <blasmux/scalar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* LAPACK's larfg: finds the H for which H^H (alpha, x) = (beta, 0), with beta real. It leaves beta
 * in `alpha` and the rest of v in `x`, which may be empty. `alpha` and `tau` are 1x1. If x is 0 and
 * alpha is real, tau is 0 and nothing else changes. */
BMX_API bmx_status bmx_larfg(bmx_ctx *ctx, bmx_mat alpha, bmx_mat x, bmx_mat tau);

/* The same for every column of x at once. `alpha` and `tau` are vectors, an element to a column. */
BMX_API bmx_status bmx_larfg_cols(bmx_ctx *ctx, bmx_mat alpha, bmx_mat x, bmx_mat tau);

/* On the left: C = H C. On the right: C = C H. x has one element less than that side of C. For H^H,
 * pass the conjugate of tau. A tau of 0 leaves C as it is. */
BMX_API bmx_status bmx_larf(bmx_ctx *ctx, bmx_side side, bmx_mat x, bmx_scalar tau, bmx_mat c);

#ifdef __cplusplus
}
#endif
#endif
