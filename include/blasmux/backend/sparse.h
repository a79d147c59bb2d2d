/* Sparse arithmetic.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_SPARSE_H
#define BLASMUX_BACKEND_SPARSE_H

#include <blasmux/backend/call.h>
#include <blasmux/backend/queue.h>
#include <blasmux/backend/steps.h>

typedef struct bmx_array {
    void *buffer;
    int64_t offset; /* in elements */
} bmx_array;

/* A valid CSR matrix, with ascending columns in each row. */
typedef struct bmx_sparse {
    int64_t rows, cols, entries;
    bmx_type index_type;
    int base;
    bmx_array offsets, columns, values;
} bmx_sparse;

/* `dense` has the routine, type and factors, and B and C where they are dense. */
typedef struct bmx_sparse_call {
    bmx_call dense;
    bmx_trans trans; /* of A */
    bmx_sparse a, b, c;
    /* Memory that lasts until the call returns and its work is done. */
    bmx_status (*take_work)(struct bmx_sparse_call *call, int64_t bytes, void **buffer);
    /* Gives a sparse C, which starts with offsets alone, its other arrays. */
    bmx_status (*make_result)(struct bmx_sparse_call *call, int64_t entries);
} bmx_sparse_call;

#define KERNEL_ID(name) KERNEL_##name,
typedef enum {
    EACH_SPARSE_KERNEL(KERNEL_ID) DEVICE_SPARSE_KERNELS,
    KERNEL_before_host = DEVICE_SPARSE_KERNELS - 1,
    EACH_HOST_KERNEL(KERNEL_ID)
} sparse_kernel_id;

/* One launch of a kernel in backends/kernels/sparse, which says what the numbers mean. */
typedef struct bmx_sparse_step {
    int kernel;
    int64_t items, first, width, step;
    void *work[WORK_ARRAYS];
    int64_t groups;
} bmx_sparse_step;

typedef struct bmx_sparse_table {
    bmx_status (*run_step)(bmx_queue *queue, const bmx_sparse_call *call,
                           const bmx_sparse_step *step);
    /* Queues csrmv, csrmm, csr2csc or csrgemm in the vendor's library. A has entries, and the
     * factors are finite numbers, alpha not 0. After BMX_ERR_UNSUPPORTED the core uses steps. May
     * be NULL. */
    bmx_status (*run_vendor)(bmx_queue *queue, bmx_sparse_call *call);
} bmx_sparse_table;

#endif
