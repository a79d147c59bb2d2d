/* Sparse matrices in compressed rows (CSR). Their three arrays are Mats, and move as Mats do. Calls
 * follow the rules of blas.h; those that make a matrix from a dense one or a product wait for its
 * size. Where a function makes a matrix, *made is NULL after a failure. */
#ifndef BLASMUX_SPARSE_H
#define BLASMUX_SPARSE_H

#include <blasmux/context.h>
#include <blasmux/scalar.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any number of threads may use one at once. */
typedef struct bmx_csr bmx_csr;

/* Row i has the entries from offsets(i) - base up to offsets(i + 1) - base, with ascending columns.
 * An entry may be 0. The index arrays cannot be written; change `values` as you would any Mat. */
typedef struct bmx_csr_parts {
    int64_t rows, cols, entries;
    int64_t base;             /* 0 or 1: the number of the first column, and the first offset */
    bmx_mat offsets, columns; /* both BMX_I32 or both BMX_I64 */
    bmx_mat values;
    int64_t reserved[4];
} bmx_csr_parts;

BMX_STATIC_ASSERT(sizeof(bmx_csr_parts) == 448, "bmx_csr_parts has a fixed size");

/* From three vectors of one length, in any order; duplicates are summed in that order. The indices
 * count from `base`, and the matrix takes their type. It is built on the host. */
BMX_API bmx_status bmx_csr_from_triplets(int64_t rows, int64_t cols, int64_t base,
                                         bmx_mat row_indices, bmx_mat col_indices, bmx_mat values,
                                         bmx_csr **made);

/* Over three contiguous vectors, which may wrap host or device memory and are not copied. The index
 * arrays are read once, to check them, and must not change afterwards. Unsorted columns are
 * refused. Free the Mats after the matrix. */
BMX_API bmx_status bmx_csr_wrap(int64_t rows, int64_t cols, int64_t base, bmx_mat offsets,
                                bmx_mat columns, bmx_mat values, bmx_csr **made);

/* Safe with work queued. NULL is allowed. */
BMX_API bmx_status bmx_csr_free(bmx_csr *a);

/* The Mats last as long as the matrix. NULL gives all zeros. */
BMX_API bmx_csr_parts bmx_csr_parts_of(const bmx_csr *a);

/* The elements of a general Mat that are not 0. */
BMX_API bmx_status bmx_csr_from_dense(bmx_ctx *ctx, bmx_mat dense, bmx_type index_type,
                                      int64_t base, bmx_csr **made);
BMX_API bmx_status bmx_csr_to_dense(bmx_ctx *ctx, const bmx_csr *a, bmx_mat dense);
/* The main diagonal, into a vector. */
BMX_API bmx_status bmx_csr_diagonal(bmx_ctx *ctx, const bmx_csr *a, bmx_mat diagonal);

/* `trans` is BMX_TRANS or BMX_CONJ_TRANS. The result has a's index type and base. */
BMX_API bmx_status bmx_csr_transpose(bmx_ctx *ctx, bmx_trans trans, const bmx_csr *a,
                                     bmx_csr **made);

/* y = alpha op(A) x + beta y, and C = alpha op(A) B + beta C with B and C dense. */
BMX_API bmx_status bmx_spmv(bmx_ctx *ctx, bmx_trans trans, bmx_scalar alpha, const bmx_csr *a,
                            bmx_mat x, bmx_scalar beta, bmx_mat y);
BMX_API bmx_status bmx_spmm(bmx_ctx *ctx, bmx_trans trans, bmx_scalar alpha, const bmx_csr *a,
                            bmx_mat b, bmx_scalar beta, bmx_mat c);

/* A B, with a's base and the wider of their index types. Entries that cancel to 0 stay. A product
 * that cannot fit gives BMX_ERR_OUT_OF_MEMORY, and the message has its size. */
BMX_API bmx_status bmx_spgemm(bmx_ctx *ctx, const bmx_csr *a, const bmx_csr *b, bmx_csr **made);

#ifdef __cplusplus
}
#endif
#endif
