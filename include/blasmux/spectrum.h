/* Eigenvalues, singular values and least squares on Mats, by the rules of blas.h.
 *
 * These leave `a` as it is, and wait for the device. `values` is a row or column of a's real type.
 * Give bmx_no_mat() for a set of vectors that is not wanted. Each vector has a norm of 1, and its
 * sign or phase may differ between backends.
 *
 * An `a` that is not finite gives BMX_ERR_ARGUMENT, as does the rare one on which the iteration
 * fails. They need liblapack.so.3, and give BMX_ERR_UNAVAILABLE without it. */
#ifndef BLASMUX_SPECTRUM_H
#define BLASMUX_SPECTRUM_H

#include <blasmux/context.h>
#include <blasmux/view.h>

#ifdef __cplusplus
extern "C" {
#endif

static inline bmx_mat bmx_no_mat(void) {
    static bmx_mat none;
    return none;
}

/* A = V diag(values) V^H, with the n values ascending. `vectors` is V, which is n x n. `a` comes
 * from bmx_hermitian, or in a real type from bmx_symmetric too. */
BMX_API bmx_status bmx_eigh(bmx_ctx *ctx, bmx_mat a, bmx_mat values, bmx_mat vectors);

/* A = U diag(values) V^H for a general m x n matrix, with the k = min(m, n) values descending. `u`
 * is m x k, and `vh`, which is V^H, is k x n. Unless k is 0, either may be square instead. */
BMX_API bmx_status bmx_svd(bmx_ctx *ctx, bmx_mat a, bmx_mat values, bmx_mat u, bmx_mat vh);

/* The X of least norm among those that minimise |A X - B|, for a general m x n matrix of any rank
 * that is not empty. `b` has max(m, n) rows, and holds B in its first m and then X in its first n.
 * `values` gets A's singular values. Those up to `rcond` times the largest are taken as 0, and
 * *rank counts the others. A negative `rcond` stands for max(m, n) epsilon. `rank` may be NULL. */
BMX_API bmx_status bmx_lstsq(bmx_ctx *ctx, bmx_mat a, bmx_mat b, double rcond, bmx_mat values,
                             int64_t *rank);

#ifdef __cplusplus
}
#endif
#endif
