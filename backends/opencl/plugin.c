/* The opencl backend: its errors, queues, events and vtable. */
#include "opencl/vendor.h"

#include <stdlib.h>

bmx_fail report;

static void start(const bmx_services *services) {
    report = services->fail;
    guard_exit_of_children(services);
    divert_messages(services);
}

bmx_status checked(const char *what, int code) {
    switch (code) {
    case CL_SUCCESS:
        return BMX_OK;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
        return report(BMX_ERR_OUT_OF_MEMORY, "%s ran out of memory (code %d)", what, code);
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_CONTEXT:
        return report(BMX_ERR_DEVICE_LOST, "%s found the device gone (code %d)", what, code);
    case CLBlastNotImplemented:
    case CLBlastNoDoublePrecision:
        return report(BMX_ERR_UNSUPPORTED, "%s lacks this routine (code %d)", what, code);
    default:
        return report(BMX_ERR_DEVICE, "%s failed with code %d", what, code);
    }
}

static bmx_status new_queue(bmx_device *device, bmx_queue **made) {
    bmx_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return checked("making a queue", CL_OUT_OF_HOST_MEMORY);
    cl_int code;
    queue->device = device;
    queue->scratch = clCreateBuffer(device->context, CL_MEM_READ_WRITE, SCRATCH_BYTES, NULL, &code);
    if (code == CL_SUCCESS)
        queue->handle = queue->own =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    if (code == CL_SUCCESS) {
        *made = queue;
        return BMX_OK;
    }
    if (queue->scratch)
        clReleaseMemObject(queue->scratch);
    free(queue);
    return checked("making a queue", code);
}

cl_int finish_commands(const bmx_device *device, cl_command_queue queue) {
    if (!device->finishes_early)
        return clFinish(queue);
    cl_event last;
    cl_int code = clEnqueueMarkerWithWaitList(queue, 0, NULL, &last);
    if (code != CL_SUCCESS)
        return code;
    code = clFinish(queue);
    /* Another thread may have flushed the marker too. */
    if (code == CL_SUCCESS)
        code = clWaitForEvents(1, &last);
    clReleaseEvent(last);
    return code;
}

static bmx_status finish(bmx_queue *queue) {
    return checked("clFinish", finish_commands(queue->device, queue->handle));
}

static bmx_status new_event(bmx_device *device, bool timed, bmx_event **event) {
    (void)device;
    (void)timed;
    *event = calloc(1, sizeof **event);
    return checked("making an event", *event ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
}

static void forget(bmx_event *event) {
    if (event->handle)
        clReleaseEvent(event->handle);
    event->handle = NULL;
}

static void free_event(bmx_event *event) {
    forget(event);
    free(event);
}

static bmx_status mark(bmx_queue *queue, bmx_event *event) {
    forget(event);
    const cl_int code = clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &event->handle);
    /* Unflushed work may never start, and whoever polls the event would wait for ever. */
    return checked("marking a queue", code != CL_SUCCESS ? code : clFlush(queue->handle));
}

static bmx_status reached(bmx_event *event, bool *is_reached) {
    cl_int state = CL_QUEUED;
    const cl_int code = clGetEventInfo(event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                       sizeof state, &state, NULL);
    *is_reached = state == CL_COMPLETE;
    return checked("queued work", state < 0 ? state : code);
}

static bmx_status seconds_between(bmx_event *first, bmx_event *second, double *seconds) {
    cl_ulong times[2] = {0, 0};
    cl_int code = CL_SUCCESS;
    for (int at = 0; at < 2 && code == CL_SUCCESS; at++)
        code = clGetEventProfilingInfo((at ? second : first)->handle, CL_PROFILING_COMMAND_END,
                                       sizeof *times, &times[at], NULL);
    *seconds = 1e-9 * (double)(int64_t)(times[1] - times[0]);
    return checked("reading the device's clock", code);
}

static bmx_status await(bmx_queue *queue, bmx_event *event) {
    return checked("waiting for an event",
                   clEnqueueBarrierWithWaitList(queue->handle, 1, &event->handle, NULL));
}

const bmx_backend bmx_plugin = {
    .abi = BMX_BACKEND_ABI,
    .start = start,
    .devices = {.find = find_device,
                .describe = describe_device,
                .open = open_device,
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
             .workspace_bytes = workspace_bytes,
             .run_reference = run_reference},
    .transfers = &(const bmx_transfer_table){.upload = upload_region,
                                             .download = download_region,
                                             .zero = zero_buffer,
                                             .allocate_pinned = allocate_pinned,
                                             .release_pinned = release_pinned,
                                             .share = share_memory,
                                             .unshare = unshare_memory},
    .sparse = &(const bmx_sparse_table){.run_step = run_sparse_step},
    .interop = &(const bmx_interop_table){.find_queue = find_queue,
                                          .adopt = adopt_queue,
                                          .handle_of = handle_of,
                                          .check_buffer = check_buffer},
};
