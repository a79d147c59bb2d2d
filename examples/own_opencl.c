/* blasmux between a program's own OpenCL kernels: on their queue, and in their buffer. */
#define CL_TARGET_OPENCL_VERSION 120

#include "check.h"

#include <CL/cl.h>

static const char *source = "kernel void add_index(global float *x) {"
                            "    x[get_global_id(0)] += get_global_id(0);"
                            "}";

int main(void) {
    const size_t n = 4;
    float x[] = {1, 1, 1, 1};
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fputs("OpenCL finds no device\n", stderr);
        return EXIT_FAILURE;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel add_index = clCreateKernel(program, "add_index", NULL);
    clSetKernelArg(add_index, 0, sizeof(cl_mem), (const void *)&buffer);

    bmx_ctx *ctx;
    bmx_mat mat;
    check(bmx_open_queue("opencl", queue, &ctx));
    check(bmx_wrap_device(ctx, BMX_F32, BMX_COL_MAJOR, 4, 1, buffer, 0, 4, &mat));

    clEnqueueNDRangeKernel(queue, add_index, 1, NULL, &n, NULL, 0, NULL, NULL);
    check(bmx_scal(ctx, bmx_real(10), mat));
    clEnqueueNDRangeKernel(queue, add_index, 1, NULL, &n, NULL, 0, NULL, NULL);

    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL);
    printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
    check(bmx_free(mat));
    check(bmx_close(ctx));
    return EXIT_SUCCESS;
}
