/* The prelude for CUDA C, and the kernels in each type. */
#include "cuda/kernels.h"

#include <math.h>
#include <stdint.h>

#include <blasmux/backend/steps.h>

#include "kernel_constants.h"

#include "kernels/arguments.h"
#include "kernels/sparse/arguments.h"

typedef double wide;

#define WIDE_IS_DOUBLE 1
#define KERNEL __global__ __launch_bounds__(LARGEST_GROUP)
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define LOCAL
#define BARRIER __syncthreads()
#define LOCAL_BARRIER __syncthreads()
#define UNROLLED _Pragma("unroll")
#define THREAD ((int64_t)(blockIdx.x * blockDim.x + threadIdx.x))
#define MEMBER ((int64_t)threadIdx.x)
#define GROUP ((int64_t)blockIdx.x)
#define GROUPS ((int64_t)gridDim.x)
#define GROUP_SIZE ((int64_t)blockDim.x)

#define ADDRESS(name) (const void *)name,

namespace s {
typedef float real;
enum { IS_COMPLEX = 0 };
#include "kernels/all.cl"
#include "kernels/sparse/all.cl"
static const void *const kernels[] = {EACH_KERNEL(ADDRESS) EACH_SPARSE_KERNEL(ADDRESS)};
} // namespace s

namespace d {
typedef double real;
enum { IS_COMPLEX = 0 };
#include "kernels/all.cl"
#include "kernels/sparse/all.cl"
static const void *const kernels[] = {EACH_KERNEL(ADDRESS) EACH_SPARSE_KERNEL(ADDRESS)};
} // namespace d

namespace c {
typedef float real;
enum { IS_COMPLEX = 1 };
#include "kernels/all.cl"
#include "kernels/sparse/all.cl"
static const void *const kernels[] = {EACH_KERNEL(ADDRESS) EACH_SPARSE_KERNEL(ADDRESS)};
} // namespace c

namespace z {
typedef double real;
enum { IS_COMPLEX = 1 };
#include "kernels/all.cl"
#include "kernels/sparse/all.cl"
static const void *const kernels[] = {EACH_KERNEL(ADDRESS) EACH_SPARSE_KERNEL(ADDRESS)};
} // namespace z

const void *kernel_address(int type, int kernel) {
    const void *const *const by_type[] = {s::kernels, d::kernels, c::kernels, z::kernels};
    return by_type[type][kernel];
}

int oldest_architecture(void) {
    const int ascending[] = {__CUDA_ARCH_LIST__};
    return ascending[0] / 10;
}

KERNEL static void write_addresses(char **list, int length, char *first, int64_t first_step,
                                   char *second, int64_t second_step) {
    for (int64_t at = MEMBER; at < length; at += GROUP_SIZE) {
        list[at] = first + at * first_step;
        list[length + at] = second + at * second_step;
    }
}

bool list_addresses(cudaStream_t stream, void *list, int length, char *first, int64_t first_step,
                    char *second, int64_t second_step) {
    void *arguments[] = {&list, &length, &first, &first_step, &second, &second_step};
    return cudaLaunchKernel((const void *)write_addresses, 1, LARGEST_GROUP, arguments, 0,
                            stream) == cudaSuccess;
}
