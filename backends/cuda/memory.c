/* Buffers and copies. */
#include "cuda/vendor.h"

bmx_status allocate_buffer(bmx_device *device, size_t bytes, void **buffer) {
    enter(device);
    return leave("cudaMalloc", cudaMalloc(buffer, bytes));
}

void release_buffer(bmx_device *device, void *buffer) {
    enter(device);
    leave("cudaFree", cudaFree(buffer));
}

bmx_status allocate_pinned(bmx_device *device, size_t bytes, void **handle, void **host) {
    *handle = NULL;
    enter(device);
    return leave("cudaHostAlloc", cudaHostAlloc(host, bytes, cudaHostAllocDefault));
}

void release_pinned(bmx_device *device, void *handle, void *host) {
    (void)handle;
    enter(device);
    leave("cudaFreeHost", cudaFreeHost(host));
}

static bool is_pinned_byte(const void *host) {
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, host) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

bool is_pinned(bmx_device *device, const void *host, size_t bytes) {
    enter(device);
    const bool pinned = is_pinned_byte(host) && is_pinned_byte((const char *)host + bytes - 1);
    leave("", cudaSuccess);
    return pinned;
}

static cudaError_t copy_runs(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                             const bmx_region *region, enum cudaMemcpyKind kind,
                             cudaStream_t stream) {
    const size_t width = region->width;
    if (region->count == 1 || (to_pitch == width && from_pitch == width))
        return cudaMemcpyAsync(to, from, width * region->count, kind, stream);
    if (to_pitch <= INT32_MAX && from_pitch <= INT32_MAX)
        return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, region->count, kind,
                                 stream);
    cudaError_t error = cudaSuccess;
    for (size_t run = 0; error == cudaSuccess && run < region->count; run++)
        error = cudaMemcpyAsync(to + run * to_pitch, from + run * from_pitch, width, kind, stream);
    return error;
}

bmx_status upload_region(bmx_queue *queue, const void *host, const bmx_region *to) {
    enter(queue->device);
    return leave("an upload", copy_runs((char *)to->buffer + to->offset, to->pitch, host,
                                        to->host_pitch, to, cudaMemcpyHostToDevice, queue->stream));
}

bmx_status download_region(bmx_queue *queue, const bmx_region *from, void *host) {
    enter(queue->device);
    return leave("a download",
                 copy_runs(host, from->host_pitch, (char *)from->buffer + from->offset, from->pitch,
                           from, cudaMemcpyDeviceToHost, queue->stream));
}

bmx_status zero_buffer(bmx_queue *queue, void *buffer, size_t bytes) {
    enter(queue->device);
    return leave("cudaMemsetAsync", cudaMemsetAsync(buffer, 0, bytes, queue->stream));
}
