/* What the files of the cuda backend share. */
#ifndef CUDA_VENDOR_H
#define CUDA_VENDOR_H

#include <blasmux/backend.h>

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <cusparse.h>

struct bmx_device {
    CUcontext context; /* the primary one, which the program's own CUDA code also uses */
    unsigned long long context_id;
    int index, multiprocessors;
    int major; /* of its compute capability */
};

typedef struct gemm_plans gemm_plans;

struct bmx_queue {
    bmx_device *device;
    cudaStream_t stream, own; /* the first may be the program's */
    cublasHandle_t cublas;    /* made by the first call, as is `scratch`: copying needs neither */
    bool points_to_device;    /* the handle's pointer mode */
    gemm_plans *plans;        /* made with the handle; NULL leaves every gemm to it */
    cublasHandle_t emulating;
    cusparseHandle_t cusparse;
    cusolverDnHandle_t cusolver;
    cusolverDnParams_t options;
    void *scratch;
};

struct bmx_event {
    bmx_device *device;
    cudaEvent_t handle;
};

extern bmx_fail report;

/* Every CUDA call stands between these two, so the thread's own device and capture are kept.
 * `leave` turns the call's result into a status. */
void enter(const bmx_device *device);
bmx_status leave(const char *what, cudaError_t error);

bmx_status find_device(const char *qualifier, const bmx_family *family, int *index);
bmx_status describe_device(int index, bmx_device_info *info);
bmx_status open_device(int index, bmx_device **device);
bool was_reset(bmx_device *device);

/* The device of a stream that is not one of CUDA's default ones. */
bmx_status device_of_stream(cudaStream_t stream, int *index);

bmx_status find_queue(void *handle, int *index, int *instance);
bmx_status adopt_queue(bmx_queue *queue, void *const *handle);
void *handle_of(bmx_queue *queue);
bmx_status check_buffer(bmx_device *device, void *buffer, size_t element_size, size_t first,
                        size_t count, bool *is_read_only);

bmx_status allocate_buffer(bmx_device *device, size_t bytes, void **buffer);
void release_buffer(bmx_device *device, void *buffer);
bmx_status allocate_pinned(bmx_device *device, size_t bytes, void **handle, void **host);
void release_pinned(bmx_device *device, void *handle, void *host);
bool is_pinned(bmx_device *device, const void *host, size_t bytes);
bmx_status upload_region(bmx_queue *queue, const void *host, const bmx_region *to);
bmx_status download_region(bmx_queue *queue, const bmx_region *from, void *host);
bmx_status zero_buffer(bmx_queue *queue, void *buffer, size_t bytes);

bool can_run(bmx_device *device, const bmx_vendor_call *call);
bmx_method best_method(bmx_device *device, const bmx_vendor_call *call);
bmx_status run_vendor(bmx_queue *queue, const bmx_vendor_call *call);
bmx_status run_cublas(bmx_queue *queue, const bmx_args *args);
bmx_status run_strided(bmx_queue *queue, const bmx_call *call);
bmx_status run_cusparse(bmx_queue *queue, bmx_sparse_call *call);
bmx_status run_sparse_step(bmx_queue *queue, const bmx_sparse_call *call,
                           const bmx_sparse_step *step);

gemm_plans *new_plans(void);
/* CUBLAS_STATUS_NOT_SUPPORTED, with nothing queued, for a call that has no plan. */
cublasStatus_t run_planned(bmx_queue *queue, const bmx_args *args);

/* `slowdown` is that of double precision against single. */
void offer_emulation(int major, int slowdown, bmx_speed *speed);
int64_t emulation_bytes(bmx_device *device, const bmx_vendor_call *call);
cublasStatus_t run_emulated(bmx_queue *queue, const bmx_vendor_call *call);

bmx_status size_cusolver_work(bmx_queue *queue, bmx_factorization *problem);
bmx_status run_cusolver(bmx_queue *queue, bmx_factorization *problem);

/* Whether a variable turns on TF32 or emulation in cuBLAS's default mode. */
bool may_lower_precision(void);
cudaError_t need_scratch(bmx_queue *queue);

/* Generated. */
cublasStatus_t call_cublas(cublasHandle_t handle, const bmx_args *args);

static inline cudaDataType cuda_type(bmx_type type) {
    static const cudaDataType types[] = {
        [BMX_F32] = CUDA_R_32F,  [BMX_F64] = CUDA_R_64F, [BMX_CF32] = CUDA_C_32F,
        [BMX_CF64] = CUDA_C_64F, [BMX_F16] = CUDA_R_16F, [BMX_BF16] = CUDA_R_16BF};
    return types[type];
}

static inline cublasSideMode_t cublas_side(bmx_side side) {
    return side == BMX_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

static inline cublasFillMode_t cublas_uplo(bmx_uplo uplo) {
    return uplo == BMX_UPPER ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

static inline cublasOperation_t cublas_trans(bmx_trans trans) {
    return trans == BMX_NO_TRANS ? CUBLAS_OP_N : trans == BMX_TRANS ? CUBLAS_OP_T : CUBLAS_OP_C;
}

static inline cublasDiagType_t cublas_diag(bmx_diag diag) {
    return diag == BMX_UNIT ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

#endif
