/* The interface between the library and its backends: a few tables, each in a part of its own.
 *
 * THIS HEADER AND ITS PARTS ARE OUTSIDE THE COMPATIBILITY PROMISE. They may change in any release,
 * and a plugin loads only where its BMX_BACKEND_ABI is the library's. */
#ifndef BLASMUX_BACKEND_H
#define BLASMUX_BACKEND_H

#include <blasmux/backend/blas.h>
#include <blasmux/backend/catalog.h>
#include <blasmux/backend/host.h>
#include <blasmux/backend/interop.h>
#include <blasmux/backend/lapack.h>
#include <blasmux/backend/services.h>
#include <blasmux/backend/sparse.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BMX_BACKEND_ABI 8

/* Any thread may call any slot. */
typedef struct bmx_backend {
    uint32_t abi;
    /* Called once, first. The services last as long as the process. */
    void (*start)(const bmx_services *services);

    bmx_device_table devices;
    bmx_queue_table queues;
    bmx_blas_table blas;

    /* A backend has one of these two. */
    const bmx_transfer_table *transfers;
    const bmx_host_table *host;

    /* These may be NULL. */
    const bmx_sparse_table *sparse;
    const bmx_interop_table *interop;
    const bmx_lapack_table *lapack;
} bmx_backend;

/* The name of the first slot that the backend must have and has not, or NULL. */
static inline const char *missing_slot(const bmx_backend *backend) {
#define NEED(slot)                                                                                 \
    if (!backend->slot)                                                                            \
    return #slot
    NEED(start);
    NEED(devices.find);
    NEED(devices.describe);
    NEED(devices.open);
    NEED(devices.allocate);
    NEED(devices.release);
    NEED(queues.new_queue);
    NEED(queues.finish);
    NEED(blas.run_kernel);
    if (backend->host)
        return NULL;
    NEED(queues.new_event);
    NEED(queues.free_event);
    NEED(queues.mark);
    NEED(queues.reached);
    NEED(queues.seconds_between);
    NEED(queues.await);
    NEED(transfers);
    NEED(transfers->upload);
    NEED(transfers->download);
    NEED(transfers->zero);
    NEED(transfers->allocate_pinned);
    NEED(transfers->release_pinned);
#undef NEED
    return NULL;
}

/* The one symbol that a plugin exports. */
BMX_API extern const bmx_backend bmx_plugin;

#ifdef __cplusplus
}
#endif
#endif
