/* Finding devices, and making one current. */
#include "cuda/vendor.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64 };

/* Through the runtime, so that the plugin builds where there is no driver. cudaSetDevice will not
 * do: putting device 0 back would start a context on it. */
static struct {
    CUresult (*get_device)(CUdevice *, int);
    CUresult (*retain)(CUcontext *, CUdevice);
    CUresult (*push)(CUcontext);
    CUresult (*pop)(CUcontext *);
    CUresult (*current)(CUcontext *);
    CUresult (*stream_context)(CUstream, CUcontext *);
    CUresult (*current_device)(CUdevice *);
    CUresult (*release)(CUdevice);
} driver;

static int device_count;
static cudaError_t start_error;

static void fetch(const char *name, void *function) {
    enum cudaDriverEntryPointQueryResult found;
    if (start_error != cudaSuccess)
        return;
#if CUDART_VERSION >= 12050
    start_error =
        cudaGetDriverEntryPointByVersion(name, function, 12000, cudaEnableDefault, &found);
#else
    start_error = cudaGetDriverEntryPoint(name, function, cudaEnableDefault, &found);
#endif
}

static void start_driver(void) {
    start_error = cudaGetDeviceCount(&device_count);
    fetch("cuDeviceGet", (void *)&driver.get_device);
    fetch("cuDevicePrimaryCtxRetain", (void *)&driver.retain);
    fetch("cuCtxPushCurrent", (void *)&driver.push);
    fetch("cuCtxPopCurrent", (void *)&driver.pop);
    fetch("cuCtxGetCurrent", (void *)&driver.current);
    fetch("cuStreamGetCtx", (void *)&driver.stream_context);
    fetch("cuCtxGetDevice", (void *)&driver.current_device);
    fetch("cuDevicePrimaryCtxRelease", (void *)&driver.release);
}

static bmx_status need_device(long index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int driver_version = 0;
    pthread_once(&once, start_driver);
    if (cudaDriverGetVersion(&driver_version) == cudaSuccess && driver_version == 0)
        return report(BMX_ERR_UNAVAILABLE, "no NVIDIA driver is installed");
    if (start_error != cudaSuccess)
        return report(BMX_ERR_UNAVAILABLE, "%s", cudaGetErrorString(start_error));
    if (index >= device_count || index >= MOST_DEVICES)
        return report(BMX_ERR_UNAVAILABLE, "there is no CUDA device %ld: this machine shows %d",
                      index, device_count);
    return BMX_OK;
}

bmx_status find_device(const char *qualifier, const bmx_family *family, int *index) {
    (void)family;
    char *rest = "";
    const long wanted = qualifier ? strtol(qualifier, &rest, 10) : 0;
    if (*rest || wanted < 0)
        return report(BMX_ERR_ARGUMENT, "\"%s\" is not a device number, as in cuda:1", qualifier);
    const bmx_status status = need_device(wanted);
    /* The runtime counts only the devices in CUDA_VISIBLE_DEVICES. */
    if (status == BMX_OK)
        *index = qualifier ? (int)wanted : *index % device_count;
    return status;
}

static int attribute_of(int index, enum cudaDeviceAttr attribute) {
    int value = 1;
    cudaDeviceGetAttribute(&value, attribute, index);
    return value;
}

static bmx_speed rated_speed(int index) {
    const double single = 190e3 * attribute_of(index, cudaDevAttrMultiProcessorCount) *
                          attribute_of(index, cudaDevAttrClockRate);
    const int slowdown = attribute_of(index, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    const double memory = 220.0 * attribute_of(index, cudaDevAttrMemoryClockRate) *
                          attribute_of(index, cudaDevAttrGlobalMemoryBusWidth);
    const bool has_pcie_5 = attribute_of(index, cudaDevAttrComputeCapabilityMajor) >= 9;
    /* Where double precision runs at half rate, tensor cores make up the rest. */
    return (bmx_speed){.flops = {single, slowdown <= 2 ? single : single / slowdown},
                       .memory = memory,
                       .link = has_pcie_5 ? 42e9 : 22e9,
                       .latency = 40e-6,
                       .start = 0.4,
                       .first_use = 0.01};
}

bmx_status describe_device(int index, bmx_device_info *info) {
    const bmx_status status = need_device(index);
    if (status != BMX_OK)
        return status;
    struct cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, index);
    if (error != cudaSuccess)
        return report(BMX_ERR_UNAVAILABLE, "%s", cudaGetErrorString(error));
    int major = 0, minor = 0, patch = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    cublasGetProperty(MINOR_VERSION, &minor);
    cublasGetProperty(PATCH_LEVEL, &patch);
    *info = (bmx_device_info){.memory = (int64_t)properties.totalGlobalMem,
                              .largest_allocation = (int64_t)properties.totalGlobalMem,
                              .has_double = true,
                              .speed = rated_speed(index)};
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    snprintf(info->library, sizeof info->library, "cuBLAS %d.%d.%d", major, minor, patch);
    return BMX_OK;
}

bmx_status open_device(int index, bmx_device **opened) {
    static bmx_device devices[MOST_DEVICES];
    bmx_device *device = *opened = &devices[index];
    CUdevice handle;
    CUresult result = driver.get_device(&handle, index);
    if (result == CUDA_SUCCESS)
        result = driver.retain(&device->context, handle);
    device->index = index;
    device->has_bf16 = attribute_of(index, cudaDevAttrComputeCapabilityMajor) >= 8;
    device->multiprocessors = attribute_of(index, cudaDevAttrMultiProcessorCount);
    if (result != CUDA_SUCCESS)
        return report(BMX_ERR_UNAVAILABLE, "no context could be made: %s",
                      cudaGetErrorString((cudaError_t)result));
    return BMX_OK;
}

bmx_status device_of_stream(cudaStream_t stream, int *index) {
    CUcontext context, primary = NULL;
    CUdevice found, listed;
    if (driver.stream_context(stream, &context) != CUDA_SUCCESS ||
        driver.push(context) != CUDA_SUCCESS)
        return report(BMX_ERR_ARGUMENT, "queue is not a CUDA stream");
    driver.current_device(&found);
    driver.pop(&context);
    if (driver.retain(&primary, found) == CUDA_SUCCESS)
        driver.release(found);
    if (context != primary)
        return report(BMX_ERR_ARGUMENT,
                      "queue belongs to a CUDA context that is not its device's primary one");
    for (*index = 0; driver.get_device(&listed, *index) == CUDA_SUCCESS && listed != found;)
        ++*index;
    return need_device(*index);
}

/* A bit for each `enter` that is still open: whether it had to push a context. */
static _Thread_local uint64_t pushes;

void enter(const bmx_device *device) {
    CUcontext current = NULL;
    driver.current(&current);
    pushes = pushes << 1 | (current != device->context);
    if (pushes & 1)
        driver.push(device->context);
}

bmx_status leave(const char *what, cudaError_t error) {
    bmx_status status = error == cudaErrorMemoryAllocation ? BMX_ERR_OUT_OF_MEMORY : BMX_ERR_DEVICE;
    if (error != cudaSuccess) {
        /* An error that outlasts being read has ruined the context. */
        cudaGetLastError();
        if (status == BMX_ERR_DEVICE && cudaFree(NULL) != cudaSuccess)
            status = BMX_ERR_DEVICE_LOST;
    }
    CUcontext popped;
    if (pushes & 1)
        driver.pop(&popped);
    pushes >>= 1;
    return error == cudaSuccess ? BMX_OK
                                : report(status, "%s: %s", what, cudaGetErrorString(error));
}
