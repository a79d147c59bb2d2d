#define CL_TARGET_OPENCL_VERSION 120

#include "interop/own.h"
#include "support.h"

#include <CL/cl.h>

const char own_backend[] = "opencl";

static cl_event gate;

static void *property_of(void *queue, cl_command_queue_info which) {
    void *value = NULL;
    assert_int_equal(clGetCommandQueueInfo(queue, which, sizeof value, (void *)&value, NULL), 0);
    return value;
}

static void *queue_in_new_context(void *like, cl_command_queue_properties properties) {
    cl_device_id device = property_of(like, CL_QUEUE_DEVICE);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, properties, NULL);
    assert_non_null(queue);
    clReleaseContext(context);
    return queue;
}

void *own_new_queue(void *like) {
    return queue_in_new_context(like, 0);
}

void own_free_queue(void *queue) {
    assert_int_equal(clReleaseCommandQueue(queue), 0);
}

void *own_allocate(void *queue, size_t doubles) {
    return clCreateBuffer(property_of(queue, CL_QUEUE_CONTEXT), CL_MEM_READ_WRITE,
                          doubles * sizeof(double), NULL, NULL);
}

void own_free(void *memory) {
    assert_int_equal(clReleaseMemObject(memory), 0);
}

void own_fill(void *queue, void *memory, size_t first, size_t doubles, double value) {
    assert_int_equal(clEnqueueFillBuffer(queue, memory, &value, sizeof value, first * sizeof value,
                                         doubles * sizeof value, 0, NULL, NULL),
                     0);
}

void own_read(void *queue, void *memory, size_t first, size_t doubles, double *to) {
    assert_int_equal(clEnqueueReadBuffer(queue, memory, CL_TRUE, first * sizeof *to,
                                         doubles * sizeof *to, to, 0, NULL, NULL),
                     0);
}

void own_hold(void *queue) {
    gate = clCreateUserEvent(property_of(queue, CL_QUEUE_CONTEXT), NULL);
    assert_int_equal(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL), 0);
}

void own_release(void) {
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

void *own_stranger(void *queue, const char **words) {
    *words = "another OpenCL context";
    return own_allocate(own_new_queue(queue), 64);
}

void *own_unfit_queue(void *like, const char **words) {
    *words = "out of order";
    return queue_in_new_context(like, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}
