/* Compiling and launching our own kernels. */
#include "opencl/vendor.h"

#include <stdio.h>
#include <string.h>

enum { MAX_GROUPS = 4096 };

/* Oclgrind lacks an intrinsic that inlining leaves, and converts a 1-bit -1 to +1. */
static bool needs_unoptimised_code(cl_device_id id) {
    char name[32] = "";
    return clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
           strcmp(name, "Oclgrind Simulator") == 0;
}

static bmx_status build_program(bmx_device *device, const char *source, bmx_type type,
                                cl_program *built) {
    cl_device_fp_config single = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single, NULL);
    char options[160];
    snprintf(options, sizeof options, "-w -DREAL=%s -DIS_COMPLEX=%d -DWIDE_IS_DOUBLE=%d %s%s",
             is_double(type) ? "double" : "float", is_complex(type), has_double(device->id),
             needs_unoptimised_code(device->id) ? "-cl-opt-disable " : "",
             single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                                          : "");
    cl_int code;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    if (code != CL_SUCCESS)
        return checked("clCreateProgramWithSource", code);
    code = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (code == CL_SUCCESS) {
        *built = program;
        return BMX_OK;
    }
    char log[16384] = "";
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    clReleaseProgram(program);
    return report(BMX_ERR_DEVICE, "compiling blasmux's kernels failed with code %d: %s", code, log);
}

#define KERNEL_NAME(name) #name,

static bmx_status make_kernel(bmx_device *device, cl_program program, int id,
                              typed_kernel *kernel) {
    static const char *const names[] = {EACH_KERNEL(KERNEL_NAME) EACH_SPARSE_KERNEL(KERNEL_NAME)};
    size_t allowed = 1;
    cl_int code;
    kernel->handle = clCreateKernel(program, names[id], &code);
    if (code == CL_SUCCESS)
        clGetKernelWorkGroupInfo(kernel->handle, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof allowed, &allowed, NULL);
    for (kernel->group_size = LARGEST_GROUP; kernel->group_size > allowed;)
        kernel->group_size /= 2;
    return checked("clCreateKernel", code);
}

/* The sparse kernels are numbered after the dense ones. */
static bmx_status need_kernel(bmx_queue *queue, bmx_type type, int id) {
    bmx_device *device = queue->device;
    cl_program *program = &device->programs[id >= KERNELS][type - 1];
    typed_kernel *kernel = &queue->kernels[type - 1][id];
    if (kernel->handle)
        return BMX_OK;
    pthread_mutex_lock(&device->lock);
    const bmx_status status =
        *program
            ? BMX_OK
            : build_program(device, id >= KERNELS ? sparse_source : dense_source, type, program);
    pthread_mutex_unlock(&device->lock);
    return status == BMX_OK ? make_kernel(device, *program, id, kernel) : status;
}

/* The scratch buffer stands in for those that are missing. */
static bmx_status enqueue(bmx_queue *queue, const typed_kernel *kernel, int64_t groups,
                          const void *arguments, size_t size, void *const *buffers, cl_uint count) {
    const size_t threads = (size_t)groups * kernel->group_size;
    cl_int code = clSetKernelArg(kernel->handle, 0, size, arguments);
    for (cl_uint at = 0; code == CL_SUCCESS && at < count; at++) {
        cl_mem buffer = buffers[at] ? buffers[at] : queue->scratch;
        code = clSetKernelArg(kernel->handle, 1 + at, sizeof(cl_mem), (const void *)&buffer);
    }
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue->handle, kernel->handle, 1, NULL, &threads,
                                      &kernel->group_size, 0, NULL, NULL);
    return checked("launching a kernel", code);
}

bmx_status run_strided(bmx_queue *queue, const bmx_call *call) {
    launch launches[2];
    const typed_kernel *kernels = queue->kernels[call->type - 1];
    kernel_id id = kernel_for(call, LARGEST_GROUP);
    bmx_status status = need_kernel(queue, call->type, (int)id);
    /* The device may allow that kernel too small a group. */
    if (status == BMX_OK) {
        id = kernel_for(call, (int64_t)kernels[id].group_size);
        status = need_kernel(queue, call->type, (int)id);
    }
    if (status != BMX_OK)
        return status;
    const typed_kernel *kernel = &kernels[id];
    const int count = plan_launches(call, id, (int64_t)kernel->group_size, MAX_GROUPS, launches);
    void *buffers[BMX_OPERANDS + 1] = {NULL};
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        buffers[slot] = call->operand[slot].buffer;
    for (const launch *one = launches; status == BMX_OK && one < launches + count; one++)
        status = enqueue(queue, kernel, one->groups, &one->arguments, sizeof one->arguments,
                         buffers, BMX_OPERANDS + 1);
    return status;
}

bmx_status run_sparse_step(bmx_queue *queue, const bmx_sparse_call *call,
                           const bmx_sparse_step *step) {
    const int id = KERNELS + step->kernel;
    sparse_launch one;
    plan_sparse_launch(call, step, &one);
    const bmx_status status = need_kernel(queue, one.type, id);
    return status != BMX_OK
               ? status
               : enqueue(queue, &queue->kernels[one.type - 1][id], one.groups, &one.arguments,
                         sizeof one.arguments, one.buffers, SPARSE_BUFFERS);
}
