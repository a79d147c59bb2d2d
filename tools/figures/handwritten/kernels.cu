#include "kernels.h"

enum { THREADS = 256 };

static __global__ void subtract_kernel(int n, const double *r, const double *x, double *y) {
    const int at = blockIdx.x * THREADS + threadIdx.x;
    if (at < n)
        y[at] -= *r * x[at];
}

static __global__ void divide_kernel(int n, const double *r, double *x) {
    const int at = blockIdx.x * THREADS + threadIdx.x;
    if (at < n)
        x[at] /= *r;
}

void subtract_multiple(cudaStream_t on, int n, const double *r, const double *x, double *y) {
    subtract_kernel<<<(n + THREADS - 1) / THREADS, THREADS, 0, on>>>(n, r, x, y);
}

void divide(cudaStream_t on, int n, const double *r, double *x) {
    divide_kernel<<<(n + THREADS - 1) / THREADS, THREADS, 0, on>>>(n, r, x);
}
