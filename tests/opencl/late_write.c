/* Stands for a driver, such as Intel's for CPUs, whose blocking write only takes a copy of the
 * data. A write of one byte lands when its queue is finished, or else just before the next kernel.
 */
#include "standin.h"

static struct {
    cl_command_queue queue;
    cl_mem buffer;
    size_t offset;
    char byte;
} pending;

static void land(cl_command_queue queue) {
    if (pending.queue && REAL(clEnqueueWriteBuffer)(queue, pending.buffer, CL_TRUE, pending.offset,
                                                    1, &pending.byte, 0, NULL, NULL))
        abort();
    pending.queue = NULL;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint waits, const cl_event *list,
                            cl_event *event) {
    if (!blocks || size != 1 || event)
        return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, host, waits, list,
                                          event);
    land(pending.queue);
    pending.queue = queue;
    pending.buffer = buffer;
    pending.offset = offset;
    pending.byte = *(const char *)host;
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue) {
    if (queue == pending.queue)
        land(queue);
    return REAL(clFinish)(queue);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *threads, const size_t *group,
                              cl_uint waits, const cl_event *list, cl_event *event) {
    land(queue);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, threads, group, waits,
                                        list, event);
}
