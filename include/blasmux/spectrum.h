/* Eigenvalues, singular values and least squares on Mats, by the rules of blas.h.
 *
 * These leave `a` as it is, and wait for the device. `values` is a vector of a's real type. Give
 * (bmx_mat){0} for vectors that are not wanted. Each vector has a norm of 1, and its sign or phase
 * may differ between backends.
 *
 * An `a` that is not finite gives BMX_ERR_ARGUMENT, as does the rare one on which the iteration
 * fails. They need liblapack.so.3, and give BMX_ERR_UNAVAILABLE without it. */
#ifndef BLASMUX_SPECTRUM_H
#define BLASMUX_SPECTRUM_H

#include <blasmux/context.h>
#include <blasmux/mat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A = V diag(values) V^H, with the n values ascending. `vectors` is V, which is n x n. `a` comes
 * from bmx_hermitian, or in a real type from bmx_symmetric too. */
BMX_API bmx_status bmx_eigh(bmx_ctx *ctx, bmx_mat a, bmx_mat values, bmx_mat vectors);

/* A = U diag(values) V^H for an m x n matrix, with the k = min(m, n) values descending. `u` is
 * m x k or m x m. `vh` is V^H, which is k x n or n x n. */
BMX_API bmx_status bmx_svd(bmx_ctx *ctx, bmx_mat a, bmx_mat values, bmx_mat u, bmx_mat vh);

/* The X of least norm among those that minimise |A X - B|, for an m x n matrix of any rank. `b` has
 * max(m, n) rows, and holds B in its first m and then X in its first n. `values` gets A's singular
 * values. *rank counts those above `rcond` times the largest, and the others are taken as 0. An
 * `rcond` outside (0, 1) stands for the unit roundoff. A must not be empty. */
BMX_API bmx_status bmx_lstsq(bmx_ctx *ctx, bmx_mat a, bmx_mat b, double rcond, bmx_mat values,
                             int64_t *rank);

#ifdef __cplusplus
}
#endif
#endif
