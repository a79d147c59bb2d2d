/* The program's own streams and pointers. */
#include "cuda/vendor.h"

bmx_status find_queue(void *handle, int *index, int *instance) {
    bmx_status status = BMX_OK;
    if (handle == cudaStreamPerThread)
        return report(BMX_ERR_ARGUMENT, "queue is cudaStreamPerThread, which is another stream in "
                                        "each thread; make one with cudaStreamCreate");
    if (handle && handle != cudaStreamLegacy)
        status = device_of_stream(handle, index);
    *instance = *index;
    return status;
}

bmx_status adopt_queue(bmx_queue *queue, void *const *handle) {
    queue->stream = handle ? *handle : queue->own;
    if (!queue->cublas)
        return BMX_OK;
    enter(queue->device);
    return leave("giving cuBLAS a stream",
                 cublasSetStream(queue->cublas, queue->stream) ? cudaErrorUnknown : cudaSuccess);
}

void *handle_of(bmx_queue *queue) {
    return queue->stream;
}

/* -1 for memory that no device owns. */
static int owner_of(const bmx_device *device, const char *address) {
    struct cudaPointerAttributes attributes = {.type = cudaMemoryTypeUnregistered};
    enter(device);
    leave("", cudaPointerGetAttributes(&attributes, address));
    return attributes.type == cudaMemoryTypeManaged  ? device->index
           : attributes.type == cudaMemoryTypeDevice ? attributes.device
                                                     : -1;
}

bmx_status check_buffer(bmx_device *device, void *buffer, size_t element_size, size_t first,
                        size_t count, bool *is_read_only) {
    const char *start = (const char *)buffer + first * element_size;
    const int owner = owner_of(device, start);
    *is_read_only = false;
    if (owner < 0)
        return report(BMX_ERR_ARGUMENT, "memory (%p) is not device memory; see bmx_wrap", buffer);
    if (owner != device->index)
        return report(BMX_ERR_ARGUMENT, "memory (%p) belongs to cuda:%d", buffer, owner);
    if ((uintptr_t)start % element_size != 0)
        return report(BMX_ERR_ARGUMENT, "memory (%p) is not aligned to its %zu-byte elements",
                      buffer, element_size);
    if (owner_of(device, start + count * element_size - 1) != owner)
        return report(BMX_ERR_ARGUMENT, "memory (%p) ends before the Mat's byte %zu", buffer,
                      (first + count) * element_size);
    return BMX_OK;
}
