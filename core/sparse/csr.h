/* The sparse matrix behind the public handle. */
#ifndef SPARSE_CSR_H
#define SPARSE_CSR_H

#include "mat/storage.h"

#include <blasmux/sparse.h>

struct bmx_csr {
    bmx_csr_parts parts;
    bool owns_arrays, is_frozen;

    /* What our kernels derive from the structure when they first need it. */
    pthread_mutex_t lock;
    bmx_mat plan; /* the pieces of a product */
    bool has_plan;
    /* Its `values` are indices: the places of ours. Its own `transpose` is the one that it replaced
     * after a device was lost, which other threads may still be using. */
    bmx_csr *transpose;
};

/* Refuses what is not a shape, base and index type. */
bmx_status check_csr_shape(int64_t rows, int64_t cols, int64_t base, bmx_type index_type);

/* With offsets but no entries yet. */
bmx_status csr_create(int64_t rows, int64_t cols, int64_t base, bmx_type index_type,
                      bmx_csr **made);
/* `memory` is what there is where the entries are going. */
bmx_status csr_add_entries(bmx_csr *a, int64_t entries, bmx_type type, int64_t memory);
/* Refuses a matrix that has `entries`, or if `is_exact` is false at least so many. */
bmx_status check_csr_size(const bmx_csr *a, int64_t entries, bool is_exact, bmx_type type,
                          int64_t memory);
/* Hands a finished matrix to the caller, or after a failure frees it. `a` may be NULL. */
bmx_status csr_deliver(bmx_status status, bmx_csr *a, bmx_csr **made);

/* Three vectors of one length on the host. */
typedef struct {
    bmx_operand rows, cols, values;
    int64_t base;
} triplets;

bmx_status fill_from_triplets(bmx_csr *a, const triplets *given);
/* What that takes for a while, beside the triplets and the result. */
double sorting_bytes(int64_t rows, int64_t count);

/* A vector's elements on the host, as a column. */
bmx_status read_vector(bmx_mat mat, const char *name, bmx_operand *vector);

static inline int64_t index_at(const bmx_operand *indices, int64_t at) {
    const void *place = host_address(indices, at, 0);
    return indices->type == BMX_I64 ? *(const int64_t *)place : *(const int32_t *)place;
}

#endif
