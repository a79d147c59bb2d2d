/* What cuBLAS may run, and running it or our kernels. */
#include "cuda/kernels.h"
#include "cuda/vendor.h"
#include "kernels/sparse/launch.h"

#include <stdlib.h>

enum { GROUPS_PER_MULTIPROCESSOR = 32 };

bool can_run(bmx_device *device, const bmx_vendor_call *call) {
    const bmx_routine routine = call->args.routine;
    if (routine == BMX_GEMM_BF16 && device->major < 8)
        return false;
    /* cuBLAS lacks dsdot, counts iamax from 1, and is slower than our kernel at nrm2. */
    return routine != BMX_DSDOT && routine != BMX_IAMAX && routine != BMX_NRM2;
}

bool may_lower_precision(void) {
    static const char *const variables[] = {"NVIDIA_TF32_OVERRIDE",
                                            "CUBLAS_EMULATE_SINGLE_PRECISION",
                                            "CUBLAS_EMULATE_DOUBLE_PRECISION"};
    for (size_t at = 0; at < sizeof variables / sizeof *variables; at++) {
        const char *value = getenv(variables[at]);
        if (value && !(value[0] == '0' && value[1] == '\0'))
            return true;
    }
    return false;
}

static cublasStatus_t need_handle(bmx_queue *queue) {
    if (queue->cublas)
        return CUBLAS_STATUS_SUCCESS;
    /* The pedantic mode ignores those variables. */
    const cublasMath_t exact = may_lower_precision() ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
    cublasHandle_t handle;
    cublasStatus_t result = cublasCreate(&handle);
    if (result != CUBLAS_STATUS_SUCCESS)
        return CUBLAS_STATUS_ALLOC_FAILED;
    result = cublasSetStream(handle, queue->stream);
    if (result == CUBLAS_STATUS_SUCCESS)
        result =
            cublasSetMathMode(handle, exact | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    if (result != CUBLAS_STATUS_SUCCESS) {
        cublasDestroy(handle);
        return result;
    }
    queue->cublas = handle;
    queue->plans = new_plans();
    return result;
}

static bmx_status leave_cublas(cublasStatus_t result) {
    if (result == CUBLAS_STATUS_SUCCESS)
        return leave("", cudaSuccess);
    const bool lacks_memory = result == CUBLAS_STATUS_ALLOC_FAILED;
    bmx_status status =
        leave("cuBLAS", lacks_memory ? cudaErrorMemoryAllocation : cudaErrorUnknown);
    if (result == CUBLAS_STATUS_NOT_SUPPORTED)
        status = BMX_ERR_UNSUPPORTED;
    return report(status, "cuBLAS: %s", cublasGetStatusString(result));
}

static cudaDataType data_type(const bmx_argument *a) {
    return cuda_type(a->type ? a->type : BMX_F32);
}

static cublasStatus_t multiply_halves(cublasHandle_t handle, const bmx_args *args) {
    const bmx_argument *a = &args->operand[BMX_A], *b = &args->operand[BMX_B],
                       *c = &args->operand[BMX_C];
    const float alpha = (float)args->alpha.re, beta = (float)args->beta.re;
    return cublasGemmStridedBatchedEx_64(
        handle, cublas_trans(args->transa), cublas_trans(args->transb), args->m, args->n, args->k,
        &alpha, argument_address(args, BMX_A), data_type(a), a->ld, a->batch_stride,
        argument_address(args, BMX_B), data_type(b), b->ld, b->batch_stride, &beta,
        argument_address(args, BMX_C), data_type(c), c->ld, c->batch_stride,
        c->batch_count ? c->batch_count : 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

cudaError_t need_scratch(bmx_queue *queue) {
    return queue->scratch ? cudaSuccess : cudaMalloc(&queue->scratch, SCRATCH_BYTES);
}

/* cuBLAS takes this batch as lists of addresses, which a kernel writes in the scratch buffer. */
static cublasStatus_t solve_batch(bmx_queue *queue, const bmx_args *args) {
    enum { LIST_LENGTH = SCRATCH_BYTES / 2 / sizeof(void *) };
    const int64_t count = args->operand[BMX_C].batch_count;
    cublasStatus_t result =
        need_scratch(queue) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
    for (int64_t first = 0; result == CUBLAS_STATUS_SUCCESS && first < count;
         first += LIST_LENGTH) {
        const int64_t length = count - first < LIST_LENGTH ? count - first : LIST_LENGTH;
        bmx_args part = *args;
        bmx_argument *a = &part.operand[BMX_A], *c = &part.operand[BMX_C];
        const int64_t size = size_of(args->type);
        a->offset += first * a->batch_stride;
        c->offset += first * c->batch_stride;
        if (!list_addresses(queue->stream, queue->scratch, (int)length,
                            argument_address(&part, BMX_A), a->batch_stride * size,
                            argument_address(&part, BMX_C), c->batch_stride * size))
            return CUBLAS_STATUS_EXECUTION_FAILED;
        a->buffer = queue->scratch;
        c->buffer = (void **)queue->scratch + length;
        a->offset = c->offset = 0;
        c->batch_count = length;
        result = call_cublas(queue->cublas, &part);
    }
    return result;
}

static cublasStatus_t call_routine(bmx_queue *queue, const bmx_args *args) {
    /* Results and rotm's parameters are on the device; alpha and beta are on the host. */
    const bmx_routine routine = args->routine;
    const bool points_to_device = routine == BMX_ROTM || routine == BMX_DOT ||
                                  routine == BMX_DOTC || routine == BMX_NRM2 ||
                                  routine == BMX_ASUM || routine == BMX_IAMAX;
    if (points_to_device != queue->points_to_device)
        cublasSetPointerMode(queue->cublas, points_to_device ? CUBLAS_POINTER_MODE_DEVICE
                                                             : CUBLAS_POINTER_MODE_HOST);
    queue->points_to_device = points_to_device;
    if (routine == BMX_GEMM_F16 || routine == BMX_GEMM_BF16)
        return multiply_halves(queue->cublas, args);
    return routine == BMX_TRSM_BATCH ? solve_batch(queue, args) : call_cublas(queue->cublas, args);
}

bmx_status run_cublas(bmx_queue *queue, const bmx_args *args) {
    if (args->layout == BMX_ROW_MAJOR)
        return report(BMX_ERR_UNSUPPORTED, "cuBLAS has no row-major layout");
    enter(queue->device);
    const cublasStatus_t result = need_handle(queue);
    return leave_cublas(result ? result : call_routine(queue, args));
}

static cudaError_t launch_kernel(const bmx_queue *queue, bmx_type type, int kernel, int64_t groups,
                                 void **arguments) {
    return cudaLaunchKernel(kernel_address(type - 1, kernel), (dim3){(unsigned)groups, 1, 1},
                            (dim3){LARGEST_GROUP, 1, 1}, arguments, 0, queue->stream);
}

bmx_status run_strided(bmx_queue *queue, const bmx_call *call) {
    launch launches[2];
    const int64_t max_groups = (int64_t)queue->device->multiprocessors * GROUPS_PER_MULTIPROCESSOR;
    const int count =
        plan_launches(call, kernel_for(call, LARGEST_GROUP), LARGEST_GROUP, max_groups, launches);
    void *arguments[BMX_OPERANDS + 2] = {[BMX_OPERANDS + 1] = (void *)&queue->scratch};
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        arguments[1 + slot] = (void *)&call->operand[slot].buffer;
    enter(queue->device);
    cudaError_t error = need_scratch(queue);
    for (int at = 0; error == cudaSuccess && at < count; at++) {
        arguments[0] = &launches[at].arguments;
        error = launch_kernel(queue, call->type, (int)launches[at].kernel, launches[at].groups,
                              arguments);
    }
    return leave("launching a kernel", error);
}

bmx_status run_sparse_step(bmx_queue *queue, const bmx_sparse_call *call,
                           const bmx_sparse_step *step) {
    sparse_launch one;
    void *arguments[1 + SPARSE_BUFFERS] = {&one.arguments};
    plan_sparse_launch(call, step, &one);
    for (int at = 0; at < SPARSE_BUFFERS; at++)
        arguments[1 + at] = (void *)&one.buffers[at];
    enter(queue->device);
    return leave("launching a kernel",
                 launch_kernel(queue, one.type, KERNELS + step->kernel, one.groups, arguments));
}

bmx_status run_vendor(bmx_queue *queue, const bmx_vendor_call *call) {
    enter(queue->device);
    if (call->emulation)
        return leave_cublas(run_emulated(queue, call));
    cublasStatus_t result = need_handle(queue);
    if (!result && (result = run_planned(queue, &call->args)) == CUBLAS_STATUS_NOT_SUPPORTED)
        result = call_routine(queue, &call->args);
    return leave_cublas(result);
}
