/* LAPACK's factorizations and solves on Mats, by the rules of blas.h. The factors take the place of
 * the matrix, in LAPACK's form, and stay where they were computed.
 *
 * Pivots are a vector of BMX_I64, and count from 0. Any function may wait for the device. One with
 * `info` sets it to 0, or as LAPACK does to the place from 1 of the first pivot that is 0 or, for
 * bmx_potrf, not positive. That is no error. With input that is not finite, the results may not be
 * finite either, and `info` need not tell. */
#ifndef BLASMUX_FACTOR_H
#define BLASMUX_FACTOR_H

#include <blasmux/context.h>
#include <blasmux/view.h>

#ifdef __cplusplus
extern "C" {
#endif

/* P A = L U, for an m x n matrix. L has a unit diagonal, which is not stored. P swaps rows i and
 * pivots(i), for each of the min(m, n) pivots in turn. The factors are complete whatever `info` is.
 */
BMX_API bmx_status bmx_getrf(bmx_ctx *ctx, bmx_mat a, bmx_mat pivots, int64_t *info);
/* B = inverse(op(A)) B, from the factors of an n x n matrix. B has n rows. */
BMX_API bmx_status bmx_getrs(bmx_ctx *ctx, bmx_trans trans, bmx_mat lu, bmx_mat pivots, bmx_mat b);
/* The factors become inverse(A). If `info` is not 0, they stay as they were. */
BMX_API bmx_status bmx_getri(bmx_ctx *ctx, bmx_mat lu, bmx_mat pivots, int64_t *info);

/* A = L L^H, or U^H U if the upper triangle is stored. `a` comes from bmx_hermitian, or in a real
 * type from bmx_symmetric too. If `info` is not 0, only the block before that pivot has been
 * factored. */
BMX_API bmx_status bmx_potrf(bmx_ctx *ctx, bmx_mat a, int64_t *info);
/* These two take the same Mat afterwards. B = inverse(A) B, and the factor becomes inverse(A). */
BMX_API bmx_status bmx_potrs(bmx_ctx *ctx, bmx_mat a, bmx_mat b);
BMX_API bmx_status bmx_potri(bmx_ctx *ctx, bmx_mat a, int64_t *info);

/* A Mat from bmx_triangular becomes its inverse. If `info` is not 0, it stays as it was. */
BMX_API bmx_status bmx_trtri(bmx_ctx *ctx, bmx_mat a, int64_t *info);

/* A = Q R, for an m x n matrix. R is the upper triangle. Q is the product of min(m, n) reflectors,
 * as in reflector.h, each with its x below the diagonal and its element of the vector `tau`. */
BMX_API bmx_status bmx_geqrf(bmx_ctx *ctx, bmx_mat a, bmx_mat tau);
/* `qr` becomes the first n columns of Q. It is m x n, with m >= n, and starts with as many
 * reflectors as `tau` has elements. It serves complex types too, as LAPACK's ungqr does. */
BMX_API bmx_status bmx_orgqr(bmx_ctx *ctx, bmx_mat qr, bmx_mat tau);
/* C = op(Q) C on the left, or C op(Q) on the right. `qr` has as many rows as that side of C, and
 * starts with the reflectors. In a complex type, `trans` is not BMX_TRANS. */
BMX_API bmx_status bmx_ormqr(bmx_ctx *ctx, bmx_side side, bmx_trans trans, bmx_mat qr, bmx_mat tau,
                             bmx_mat c);

/* Solves A X = B for an m x n matrix of full rank that is not empty: by least squares if it is
 * tall, and with the least norm if it is wide. `b` has max(m, n) rows, and holds B in its first m
 * and then X in its first n. `a` is overwritten. `info` tells only of an exact 0 on the diagonal of
 * R, and there is then no X. If the rank is in doubt, use bmx_lstsq. */
BMX_API bmx_status bmx_gels(bmx_ctx *ctx, bmx_mat a, bmx_mat b, int64_t *info);

#ifdef __cplusplus
}
#endif
#endif
