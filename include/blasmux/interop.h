/* Sharing queues and device memory with the program's own CUDA or OpenCL code.
 *
 *             queue              memory
 *   cuda      cudaStream_t       a device pointer
 *   opencl    cl_command_queue   a cl_mem buffer
 *
 * Pass the handles themselves, not their addresses. Where a function takes a context, it must have
 * exactly one working backend beside the CPU: name it, since an NVIDIA GPU has both. bmx_wait and
 * bmx_poll need not cover the work that the caller has queued. */
#ifndef BLASMUX_INTEROP_H
#define BLASMUX_INTEROP_H

#include <blasmux/context.h>
#include <blasmux/mat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A context whose calls go to the caller's in-order queue, among the caller's own work. `backend`
 * is one name, such as "cuda"; the queue says which device. NULL is CUDA's default stream on the
 * device that is named. Keep the queue until the context is closed and the Mats that were wrapped
 * or lent through it are freed. */
BMX_API bmx_status bmx_open_queue(const char *backend, void *queue, bmx_ctx **ctx);

/* The context's queue, whether it is the caller's or blasmux's own. */
BMX_API bmx_status bmx_device_queue(bmx_ctx *ctx, void **queue);

/* A Mat over the caller's device memory, which is not copied. Element (0, 0) is `offset` elements
 * into it; `ld` is as in bmx_wrap. Keep the memory until bmx_free, and until the queue has passed
 * the calls on it.
 *
 * The memory is always current in the order of the context's queue: work that the caller queues
 * there may read and write it between any two calls, wherever those run. Only a change through
 * bmx_host arrives later, when its loan ends. */
BMX_API bmx_status bmx_wrap_device(bmx_ctx *ctx, bmx_type type, bmx_layout layout, int64_t rows,
                                   int64_t cols, void *memory, int64_t offset, int64_t ld,
                                   bmx_mat *mat);

/* Brings any dense Mat to the context's device, without waiting, and lends it to work that the
 * caller puts on the context's queue. Element (0, 0) is *offset elements into *memory; apply the
 * strides and the conjugate flag yourself. Queue that work before the loan ends, as bmx_host's
 * does. `access` is as there. Lending the same storage again ends the loan too, unless both are for
 * reading and through one context: for two parts of a Mat, borrow the whole. */
BMX_API bmx_status bmx_device_memory(bmx_ctx *ctx, bmx_mat mat, bmx_access access, void **memory,
                                     int64_t *offset);

#ifdef __cplusplus
}
#endif
#endif
