/* Stands for a driver that keeps a CL_MEM_USE_HOST_PTR buffer elsewhere, and stores all of it back
 * when it is mapped. Like rusticl, it refuses to unmap after a mapping that did not block, if
 * STRICT_UNMAP is set. It serves one thread. */
#include "standin.h"

#include <stdbool.h>

enum { MAX_BUFFERS = 8 };

/* The program's hook, for what its other threads do while the driver holds a copy. */
void (*while_copied)(void);

static struct copy {
    cl_mem buffer;
    void *host;
    size_t size;
    bool is_mapped;
} copies[MAX_BUFFERS];

static struct copy *copy_of(cl_mem buffer) {
    for (struct copy *c = copies; c < copies + MAX_BUFFERS; c++)
        if (c->buffer == buffer)
            return c;
    return NULL;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
    if (!(flags & CL_MEM_USE_HOST_PTR))
        return REAL(clCreateBuffer)(context, flags, size, host, code);
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, code);
    *copy_of(NULL) = (struct copy){buffer, host, size, false};
    if (while_copied)
        while_copied();
    return buffer;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint waits, const cl_event *list,
                         cl_event *event, cl_int *code) {
    struct copy *c = copy_of(buffer);
    if (!c)
        return REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, waits, list,
                                        event, code);
    *code = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, c->size, c->host, waits, list, event);
    c->is_mapped = blocks || !getenv("STRICT_UNMAP");
    return (char *)c->host + offset;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *host, cl_uint waits,
                               const cl_event *list, cl_event *event) {
    const struct copy *c = copy_of(buffer);
    if (!c)
        return REAL(clEnqueueUnmapMemObject)(queue, buffer, host, waits, list, event);
    return c->is_mapped ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int clReleaseMemObject(cl_mem buffer) {
    struct copy *c = copy_of(buffer);
    if (c)
        c->buffer = NULL;
    return REAL(clReleaseMemObject)(buffer);
}
