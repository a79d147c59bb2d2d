/* Work on whole matrices that BLAS lacks, by the rules of blas.h. */
#ifndef BLASMUX_MATRIX_H
#define BLASMUX_MATRIX_H

#include <blasmux/context.h>
#include <blasmux/scalar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets every element that `a` stores. It may have any floating type, and any structure but a band.
 */
BMX_API bmx_status bmx_fill(bmx_ctx *ctx, bmx_scalar value, bmx_mat a);
/* The same, with 1 on the main diagonal and 0 elsewhere. */
BMX_API bmx_status bmx_identity(bmx_ctx *ctx, bmx_mat a);

/* y = alpha x + beta y, on matrices or vectors. Pass bmx_t(x) or bmx_h(x) to transpose. */
BMX_API bmx_status bmx_axpby(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_scalar beta, bmx_mat y);

/* z = x / y element by element, but 0 where y is 0. z may be x or y. On 1x1 Mats it forms the ratio
 * of two results without waiting for them. */
BMX_API bmx_status bmx_divide_or_zero(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_mat z);

/* y = x between any two floating types, rounded to nearest, with ties to even. A number too large
 * becomes infinite. A complex x needs a complex y. */
BMX_API bmx_status bmx_convert(bmx_ctx *ctx, bmx_mat x, bmx_mat y);

typedef int32_t bmx_norm_kind;
enum {
    BMX_NORM_MAX = 1, /* the largest modulus */
    BMX_NORM_ONE = 2, /* the largest sum of moduli in a column */
    BMX_NORM_INF = 3  /* the same in a row */
};

/* Of a matrix of any structure; bmx_nrm2 gives the Frobenius norm. `result` is as for bmx_nrm2. It
 * is NaN if an element is, and 0 if there is none. */
BMX_API bmx_status bmx_norm(bmx_ctx *ctx, bmx_norm_kind kind, bmx_mat a, bmx_mat result);

#ifdef __cplusplus
}
#endif
#endif
