#ifndef CUDA_KERNELS_H
#define CUDA_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For cudaLaunchKernel. `type` counts from 0, and the sparse kernels follow the dense ones. */
const void *kernel_address(int type, int kernel);

/* The lowest compute capability that they were built for, such as 75. */
int oldest_architecture(void);

/* Queues the writing of `length` addresses from `first` on, then as many from `second` on. */
bool list_addresses(cudaStream_t stream, void *list, int length, char *first, int64_t first_step,
                    char *second, int64_t second_step);

#ifdef __cplusplus
}
#endif
#endif
