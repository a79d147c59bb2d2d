/* The cuda backend: its queues, events and vtable. */
#include "cuda/loader.h"

#include <stdlib.h>

bmx_fail report;

static void start(const bmx_services *services) {
    report = services->fail;
    find_cublaslt();
}

static bmx_status new_queue(bmx_device *device, bmx_queue **made) {
    bmx_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return report(BMX_ERR_OUT_OF_MEMORY, "no host memory for a queue");
    queue->device = device;
    enter(device);
    const bmx_status status =
        leave("making a stream", cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking));
    queue->own = queue->stream;
    if (status == BMX_OK)
        *made = queue;
    else
        free(queue);
    return status;
}

static bmx_status finish(bmx_queue *queue) {
    enter(queue->device);
    return leave("queued work", cudaStreamSynchronize(queue->stream));
}

static bmx_status new_event(bmx_device *device, bool timed, bmx_event **made) {
    bmx_event *event = calloc(1, sizeof *event);
    if (!event)
        return report(BMX_ERR_OUT_OF_MEMORY, "no host memory for an event");
    const unsigned flags = timed ? cudaEventDefault : cudaEventDisableTiming;
    event->device = device;
    enter(device);
    const bmx_status status =
        leave("making an event", cudaEventCreateWithFlags(&event->handle, flags));
    if (status == BMX_OK)
        *made = event;
    else
        free(event);
    return status;
}

static void free_event(bmx_event *event) {
    enter(event->device);
    leave("freeing an event", cudaEventDestroy(event->handle));
    free(event);
}

static bmx_status mark(bmx_queue *queue, bmx_event *event) {
    enter(queue->device);
    return leave("marking a stream", cudaEventRecord(event->handle, queue->stream));
}

static bmx_status reached(bmx_event *event, bool *is_reached) {
    enter(event->device);
    const cudaError_t error = cudaEventQuery(event->handle);
    *is_reached = error == cudaSuccess;
    return leave("queued work", error == cudaErrorNotReady ? cudaSuccess : error);
}

static bmx_status seconds_between(bmx_event *first, bmx_event *second, double *seconds) {
    float milliseconds = 0;
    enter(first->device);
    const cudaError_t error = cudaEventElapsedTime(&milliseconds, first->handle, second->handle);
    *seconds = 1e-3 * milliseconds;
    return leave("reading the device's clock", error);
}

static bmx_status await(bmx_queue *queue, bmx_event *event) {
    enter(queue->device);
    return leave("waiting for an event", cudaStreamWaitEvent(queue->stream, event->handle, 0));
}

const bmx_backend bmx_plugin = {
    .abi = BMX_BACKEND_ABI,
    .start = start,
    .devices = {.find = find_device,
                .describe = describe_device,
                .open = open_device,
                .was_reset = was_reset,
                .allocate = allocate_buffer,
                .release = release_buffer},
    .queues = {.new_queue = new_queue,
               .finish = finish,
               .new_event = new_event,
               .free_event = free_event,
               .mark = mark,
               .reached = reached,
               .seconds_between = seconds_between,
               .await = await},
    .blas = {.run_kernel = run_strided,
             .can_run = can_run,
             .best_method = best_method,
             .run_vendor = run_vendor,
             .emulation_bytes = emulation_bytes,
             .run_reference = run_cublas},
    .transfers = &(const bmx_transfer_table){.upload = upload_region,
                                             .download = download_region,
                                             .zero = zero_buffer,
                                             .allocate_pinned = allocate_pinned,
                                             .release_pinned = release_pinned,
                                             .is_pinned = is_pinned},
    .sparse = &(const bmx_sparse_table){.run_step = run_sparse_step, .run_vendor = run_cusparse},
    .lapack = &(const bmx_lapack_table){.size_work = size_cusolver_work, .factor = run_cusolver},
    .interop = &(const bmx_interop_table){.find_queue = find_queue,
                                          .adopt = adopt_queue,
                                          .handle_of = handle_of,
                                          .check_buffer = check_buffer},
};
