/* BLAS on Mats. One function serves all four floating types, and a Mat's structure picks the
 * routine: bmx_gemv on a Hermitian band matrix is zhbmv. Transposes and conjugates are views.
 *
 * Calls return once queued. The operands of a call share one type. An output may be any
 * view, a conjugated one too, but may share no element with an input. Where alpha is 0 its operands
 * are not read, and where beta is 0 the output is not. */
#ifndef BLASMUX_BLAS_H
#define BLASMUX_BLAS_H

#include <blasmux/context.h>
#include <blasmux/scalar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Level 1. x and y are general matrices of one shape, or vectors of one length. In bmx_copy,
 * bmx_swap and bmx_axpy they may be the very same elements. */

/* y = x. Here x may have any structure, and y any but a band: x stands for its whole matrix, and
 * only the elements that y stores are written. So a triangular y copies a triangle, and a
 * triangular x leaves zeros in the rest of a general y. A general x may be of half precision. */
BMX_API bmx_status bmx_copy(bmx_ctx *ctx, bmx_mat x, bmx_mat y);
BMX_API bmx_status bmx_swap(bmx_ctx *ctx, bmx_mat x, bmx_mat y);
/* x = alpha x. As in reference BLAS this always multiplies: 0 times NaN is NaN. */
BMX_API bmx_status bmx_scal(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x);
/* y = alpha x + y */
BMX_API bmx_status bmx_axpy(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat y);

/* `result` is a 1x1 Mat, real or complex, of x's precision. A real one takes the real part. */

/* The sum of x(i, j) y(i, j), never conjugated: pass bmx_conj(x) for an inner product. With
 * BMX_F32 operands and a BMX_F64 result, it sums in double precision (dsdot). */
BMX_API bmx_status bmx_dot(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_mat result);
/* The Euclidean norm; of a matrix, the Frobenius norm. */
BMX_API bmx_status bmx_nrm2(bmx_ctx *ctx, bmx_mat x, bmx_mat result);
/* The sum of |re| + |im|. */
BMX_API bmx_status bmx_asum(bmx_ctx *ctx, bmx_mat x, bmx_mat result);
/* The first element of a vector with the largest |re| + |im|, counted from 0; -1 if it is empty.
 * `index` is a 1x1 Mat of BMX_I32 or BMX_I64. */
BMX_API bmx_status bmx_iamax(bmx_ctx *ctx, bmx_mat x, bmx_mat index);

/* (x, y) = (c x + s y, c y - conj(s) x), with c real. */
BMX_API bmx_status bmx_rot(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_scalar c, bmx_scalar s);
/* The modified rotation that the five elements of `param` describe. Real types only. */
BMX_API bmx_status bmx_rotm(bmx_ctx *ctx, bmx_mat x, bmx_mat y, bmx_mat param);
/* BLAS's rotg and rotmg, on 1x1 Mats; c is real. They wait, and run on the host. */
BMX_API bmx_status bmx_rotg(bmx_ctx *ctx, bmx_mat a, bmx_mat b, bmx_mat c, bmx_mat s);
BMX_API bmx_status bmx_rotmg(bmx_ctx *ctx, bmx_mat d1, bmx_mat d2, bmx_mat x1, bmx_mat y1,
                             bmx_mat param);

/* Level 2. x and y are vectors: a row serves as well as a column. */

/* y = alpha A x + beta y. A is general, symmetric or Hermitian; dense, band or packed. With no
 * columns in A, y = beta y. */
BMX_API bmx_status bmx_gemv(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_mat x, bmx_scalar beta,
                            bmx_mat y);
/* x = A x, and x = inverse(A) x. A is triangular; dense, band or packed. */
BMX_API bmx_status bmx_trmv(bmx_ctx *ctx, bmx_mat a, bmx_mat x);
BMX_API bmx_status bmx_trsv(bmx_ctx *ctx, bmx_mat a, bmx_mat x);
/* A = alpha x y^T + A. Pass bmx_conj(y) for gerc. */
BMX_API bmx_status bmx_ger(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat y, bmx_mat a);
/* A is dense or packed. Symmetric: A = alpha x x^T + A. Hermitian: x x^H, with alpha real. */
BMX_API bmx_status bmx_syr(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat a);
/* Symmetric: A = alpha x y^T + alpha y x^T + A. Hermitian: alpha x y^H + conj(alpha) y x^H + A. */
BMX_API bmx_status bmx_syr2(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat x, bmx_mat y, bmx_mat a);

/* Level 3. All operands are dense. */

/* C = alpha A B + beta C. Either A or B may be symmetric or Hermitian (symm, hemm). If neither is,
 * C may be triangular, and only its triangle is computed (gemmt).
 *
 * A and B may also be general and both BMX_F16 or both BMX_BF16, with C of that type or BMX_F32.
 * The call then computes in BMX_F32, and rounds to half precision once, at the end. */
BMX_API bmx_status bmx_gemm(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_mat b, bmx_scalar beta,
                            bmx_mat c);
/* Symmetric: C = alpha A A^T + beta C. Hermitian: A A^H, with alpha and beta real. */
BMX_API bmx_status bmx_syrk(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_scalar beta, bmx_mat c);
/* Symmetric: C = alpha A B^T + alpha B A^T + beta C.
 * Hermitian: C = alpha A B^H + conj(alpha) B A^H + beta C, with beta real. */
BMX_API bmx_status bmx_syr2k(bmx_ctx *ctx, bmx_scalar alpha, bmx_mat a, bmx_mat b, bmx_scalar beta,
                             bmx_mat c);
/* A is triangular. On the left: B = alpha A B. On the right: B = alpha B A. */
BMX_API bmx_status bmx_trmm(bmx_ctx *ctx, bmx_side side, bmx_scalar alpha, bmx_mat a, bmx_mat b);
/* As bmx_trmm, with the inverse of A. */
BMX_API bmx_status bmx_trsm(bmx_ctx *ctx, bmx_side side, bmx_scalar alpha, bmx_mat a, bmx_mat b);

#ifdef __cplusplus
}
#endif
#endif
