/* Views. They allocate nothing, copy nothing and cannot fail: one that is out of range comes back
 * poisoned, and the next call that takes it says which view it was. Indices count from 0. */
#ifndef BLASMUX_VIEW_H
#define BLASMUX_VIEW_H

#include <blasmux/mat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of any Mat: the transpose, the conjugate, and both. A transpose also exchanges the triangles,
 * and kl with ku. */
BMX_API bmx_mat bmx_t(bmx_mat a);
BMX_API bmx_mat bmx_conj(bmx_mat a);
BMX_API bmx_mat bmx_h(bmx_mat a);

/* Parts of a general, dense Mat. */
BMX_API bmx_mat bmx_block(bmx_mat a, int64_t row, int64_t col, int64_t rows, int64_t cols);
BMX_API bmx_mat bmx_row(bmx_mat a, int64_t row);
BMX_API bmx_mat bmx_col(bmx_mat a, int64_t col);
/* Diagonal k as a column: 0 is the main one, 1 the one above it, -1 the one below. */
BMX_API bmx_mat bmx_diagonal(bmx_mat a, int64_t k);
/* Every row_step-th row and col_step-th column. A negative step starts from the last. */
BMX_API bmx_mat bmx_every(bmx_mat a, int64_t row_step, int64_t col_step);
/* Rows and columns both in reverse order. */
BMX_API bmx_mat bmx_reversed(bmx_mat a);

/* The matrix that one triangle of a square Mat stands for. Calls neither read nor write the other
 * triangle. A band or packed Mat must hold that triangle alone. */
BMX_API bmx_mat bmx_symmetric(bmx_mat a, bmx_uplo uplo);
BMX_API bmx_mat bmx_hermitian(bmx_mat a, bmx_uplo uplo);
BMX_API bmx_mat bmx_triangular(bmx_mat a, bmx_uplo uplo, bmx_diag diag);

/* The rows x cols band matrix A that `band` holds as CBLAS lays it out.
 * Column-major: `band` is (kl + ku + 1) x cols, and A(i, j) is band(ku + i - j, j).
 * Row-major: `band` is rows x (kl + ku + 1), and A(i, j) is band(i, kl + j - i). */
BMX_API bmx_mat bmx_band(bmx_mat band, bmx_layout layout, int64_t rows, int64_t cols, int64_t kl,
                         int64_t ku);

/* The triangle of order n that a contiguous vector of n (n + 1) / 2 elements holds, by rows or by
 * columns. Pass the result to bmx_symmetric, bmx_hermitian or bmx_triangular. */
BMX_API bmx_mat bmx_packed(bmx_mat vector, bmx_layout layout, int64_t n, bmx_uplo uplo);

/* `count` matrices like `first`, each `stride` elements after the one before, in the same storage.
 * A stride of 0 repeats one input. A view of a batch is that view of each member.
 *
 * bmx_gemm, bmx_gemv and bmx_trsm take batches, and run once for each member of their output. An
 * input has as many members, or is a single Mat that all share. So are alpha and beta shared. */
BMX_API bmx_mat bmx_batch(bmx_mat first, int64_t count, int64_t stride);

#ifdef __cplusplus
}
#endif
#endif
