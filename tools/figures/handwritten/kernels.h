/* What a user adds to cuBLAS, which cannot negate or invert a scalar that is on the device. */
#ifndef HANDWRITTEN_KERNELS_H
#define HANDWRITTEN_KERNELS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* y = y - *r x */
void subtract_multiple(cudaStream_t on, int n, const double *r, const double *x, double *y);
/* x = x / *r */
void divide(cudaStream_t on, int n, const double *r, double *x);

#ifdef __cplusplus
}
#endif
#endif
