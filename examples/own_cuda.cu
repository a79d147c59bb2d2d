/* A program's own CUDA kernel between blasmux's calls: on their stream, and in a Mat's memory. */
#include "check.h"

__global__ void add_index(float *x) {
    x[threadIdx.x] += threadIdx.x;
}

static void launch_on(bmx_ctx *ctx, bmx_mat mat) {
    void *stream, *memory;
    int64_t offset;
    check(bmx_device_queue(ctx, &stream));
    check(bmx_device_memory(ctx, mat, BMX_WRITE, &memory, &offset));
    add_index<<<1, (unsigned)mat.rows, 0, (cudaStream_t)stream>>>((float *)memory + offset);
}

int main() {
    float x[] = {1, 1, 1, 1};
    bmx_ctx *ctx;
    bmx_mat mat;
    check(bmx_open("cuda", &ctx));
    check(bmx_wrap(BMX_F32, BMX_COL_MAJOR, 4, 1, x, 4, &mat));

    launch_on(ctx, mat);
    check(bmx_scal(ctx, bmx_real(10), mat));
    launch_on(ctx, mat);

    check(bmx_free(mat));
    check(bmx_close(ctx));
    printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
    return EXIT_SUCCESS;
}
