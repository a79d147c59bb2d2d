/* Buffers and copies. */
#include "opencl/vendor.h"

bmx_status allocate_buffer(bmx_device *device, size_t bytes, void **buffer) {
    cl_int code;
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return checked("clCreateBuffer", code);
    /* Drivers allocate on first use; a write makes them run out now, where the core can retile. */
    code = clEnqueueWriteBuffer(device->mapping_queue, memory, CL_TRUE, 0, 1, "", 0, NULL, NULL);
    /* Even a blocking write may land later, on top of what another queue has put there. */
    if (code == CL_SUCCESS)
        code = finish_commands(device, device->mapping_queue);
    if (code != CL_SUCCESS)
        clReleaseMemObject(memory);
    *buffer = memory;
    return checked("allocating a buffer", code);
}

void release_buffer(bmx_device *device, void *buffer) {
    (void)device;
    clReleaseMemObject(buffer);
}

bmx_status allocate_pinned(bmx_device *device, size_t bytes, void **handle, void **host) {
    cl_int code;
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return checked("allocating pinned memory", code);
    *host = clEnqueueMapBuffer(device->mapping_queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        clReleaseMemObject(memory);
    *handle = memory;
    return checked("mapping pinned memory", code);
}

void release_pinned(bmx_device *device, void *handle, void *host) {
    clEnqueueUnmapMemObject(device->mapping_queue, handle, host, 0, NULL, NULL);
    finish_commands(device, device->mapping_queue);
    clReleaseMemObject(handle);
}

bmx_status share_memory(bmx_device *device, void *host, size_t bytes, bool writable,
                        void **buffer) {
    const cl_mem_flags access = writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    cl_int code;
    *buffer = clCreateBuffer(device->context, CL_MEM_USE_HOST_PTR | access, bytes, host, &code);
    return checked("sharing host memory", code);
}

bmx_status unshare_memory(bmx_queue *queue, void *buffer, size_t bytes, bool written) {
    cl_int code = CL_SUCCESS;
    if (written) {
        /* Only a mapping obliges the driver to bring the host's memory up to date. It blocks,
         * because rusticl refuses to unmap what it has not mapped yet. */
        void *host = clEnqueueMapBuffer(queue->handle, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0,
                                        NULL, NULL, &code);
        if (code == CL_SUCCESS)
            code = clEnqueueUnmapMemObject(queue->handle, buffer, host, 0, NULL, NULL);
    }
    const cl_int finished = finish_commands(queue->device, queue->handle);
    clReleaseMemObject(buffer);
    return checked("finishing with host memory", code != CL_SUCCESS ? code : finished);
}

static bool is_one_run(const bmx_region *region) {
    return region->count == 1 ||
           (region->pitch == region->width && region->host_pitch == region->width);
}

/* Some drivers check that a whole last pitch fits the buffer, so the last run goes by itself. */
static bmx_status copy_region(bmx_queue *queue, const bmx_region *region, char *host, bool is_up) {
    const size_t leading = is_one_run(region) ? 0 : region->count - 1;
    const size_t origin[] = {region->offset % region->pitch, region->offset / region->pitch, 0};
    const size_t start[] = {0, 0, 0}, shape[] = {region->width, leading, 1};
    const size_t offset = region->offset + leading * region->pitch;
    const size_t bytes = (region->count - leading) * region->width;
    char *const last = host + leading * region->host_pitch;
    cl_int code = CL_SUCCESS;
    if (leading && is_up)
        code =
            clEnqueueWriteBufferRect(queue->handle, region->buffer, CL_FALSE, origin, start, shape,
                                     region->pitch, 0, region->host_pitch, 0, host, 0, NULL, NULL);
    else if (leading)
        code =
            clEnqueueReadBufferRect(queue->handle, region->buffer, CL_FALSE, origin, start, shape,
                                    region->pitch, 0, region->host_pitch, 0, host, 0, NULL, NULL);
    if (code == CL_SUCCESS && is_up)
        code = clEnqueueWriteBuffer(queue->handle, region->buffer, CL_FALSE, offset, bytes, last, 0,
                                    NULL, NULL);
    else if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(queue->handle, region->buffer, CL_FALSE, offset, bytes, last, 0,
                                   NULL, NULL);
    return checked(is_up ? "an upload" : "a download", code);
}

bmx_status upload_region(bmx_queue *queue, const void *host, const bmx_region *to) {
    return copy_region(queue, to, (char *)host, true);
}

bmx_status download_region(bmx_queue *queue, const bmx_region *from, void *host) {
    return copy_region(queue, from, host, false);
}

bmx_status zero_buffer(bmx_queue *queue, void *buffer, size_t bytes) {
    const cl_int zero = 0;
    return checked(
        "clEnqueueFillBuffer",
        clEnqueueFillBuffer(queue->handle, buffer, &zero, sizeof zero, 0, bytes, 0, NULL, NULL));
}
