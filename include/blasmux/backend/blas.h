/* Dense arithmetic.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_BLAS_H
#define BLASMUX_BACKEND_BLAS_H

#include <blasmux/backend/call.h>
#include <blasmux/backend/queue.h>

/* Ways to compute a level 3 call that a vendor's routine could run as it is. */
typedef enum bmx_method {
    BMX_AS_IT_IS,
    BMX_OUT_OF_PLACE,  /* trmm, from a copy of its output */
    BMX_AS_GEMM,       /* symm and hemm, on a copy of the whole matrix */
    BMX_OUR_KERNEL,    /* by run_kernel */
    BMX_IN_HALVES,     /* the triangle's two halves, with gemm between them */
    BMX_WITH_WORKSPACE /* from the pool, in place of a buffer that the vendor would allocate */
} bmx_method;

/* A buffer for the vendor's emulation of double precision. Its first int32_t starts as 0, and ends
 * above 0 if the product was emulated. */
typedef struct bmx_emulation_work {
    void *buffer;
    int64_t bytes;
    bool is_eager; /* for tests: even where the plain product is quicker */
} bmx_emulation_work;

typedef struct bmx_blas_table {
    /* Queues one of the kernels in backends/kernels, on a valid call that is not empty. Rank
     * updates and triangular products arrive as BMX_OP_MULTIPLY, and a solve's alpha is 1. A matrix
     * norm arrives as passes, each of which makes every column of A into a shorter, real column of
     * C: of maxima, or for BMX_OP_NORM_ONE of sums. A failure has written nothing. */
    bmx_status (*run_kernel)(bmx_queue *queue, const bmx_call *call);

    /* The rest is for a vendor's library, and may be NULL.
     *
     * Whether run_vendor answers the call rightly. If not, the core splits it or uses a kernel. */
    bool (*can_run)(bmx_device *device, const bmx_vendor_call *call);
    /* The fastest way to a call that it can run. */
    bmx_method (*best_method)(bmx_device *device, const bmx_vendor_call *call);
    /* Queues it. A lack of memory has written nothing, except in a rank 2k update and in a vector
     * that the call does not read. */
    bmx_status (*run_vendor)(bmx_queue *queue, const bmx_vendor_call *call);
    /* For BMX_WITH_WORKSPACE: its size, or 0 if the call needs none after all. */
    int64_t (*workspace_bytes)(bmx_queue *queue, const bmx_vendor_call *call);
    /* The bytes of work that emulating it takes; 0 if the vendor cannot. */
    int64_t (*emulation_bytes)(bmx_device *device, const bmx_vendor_call *call);
    /* Queues the vendor's routine with no check or workaround, for tests and benchmarks. */
    bmx_status (*run_reference)(bmx_queue *queue, const bmx_args *args);
} bmx_blas_table;

#endif
