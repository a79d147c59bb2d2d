/* The program's own queues and buffers. */
#include "opencl/vendor.h"

bmx_status find_queue(void *handle, int *index, int *instance) {
    cl_context context;
    cl_device_id id;
    cl_command_queue_properties properties;
    if (clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context,
                              NULL) ||
        clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&id, NULL) ||
        clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL))
        return report(BMX_ERR_ARGUMENT, "queue is not a cl_command_queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return report(BMX_ERR_ARGUMENT, "queue is out of order, but must be in order");
    return find_instance(id, context, index, instance);
}

bmx_status adopt_queue(bmx_queue *queue, void *const *handle) {
    const cl_int code =
        handle ? clRetainCommandQueue(*handle) : clReleaseCommandQueue(queue->handle);
    if (code == CL_SUCCESS)
        queue->handle = handle ? *handle : queue->own;
    return checked("sharing a queue", code);
}

void *handle_of(bmx_queue *queue) {
    return queue->handle;
}

bmx_status check_buffer(bmx_device *device, void *buffer, size_t element_size, size_t first,
                        size_t count, bool *is_read_only) {
    cl_context context;
    cl_mem_object_type kind;
    cl_mem_flags flags;
    size_t bytes;
    if (clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&context, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof kind, &kind, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL) ||
        clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) ||
        kind != CL_MEM_OBJECT_BUFFER)
        return report(BMX_ERR_ARGUMENT, "memory is not a cl_mem buffer");
    if (context != device->context)
        return report(
            BMX_ERR_ARGUMENT,
            "memory belongs to another OpenCL context than the queue; see bmx_open_queue");
    if (flags & CL_MEM_WRITE_ONLY)
        return report(BMX_ERR_ARGUMENT, "memory is CL_MEM_WRITE_ONLY, so kernels cannot read it");
    if (first + count > bytes / element_size)
        return report(BMX_ERR_ARGUMENT, "memory has %zu bytes, but the Mat ends at byte %zu", bytes,
                      (first + count) * element_size);
    *is_read_only = flags & CL_MEM_READ_ONLY;
    return BMX_OK;
}
