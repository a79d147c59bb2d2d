#ifndef CUDA_KERNELS_H
#define CUDA_KERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

/* For cudaLaunchKernel. `type` counts from 0, and `kernel` is a kernel_id. */
const void *kernel_address(int type, int kernel);

#ifdef __cplusplus
}
#endif
#endif
