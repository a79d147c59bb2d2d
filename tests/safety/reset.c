/* Shares the card with a program that resets it between calls. */
#include "product.h"

#include <cuda_runtime_api.h>

enum { ORDER = 3000, BYTES = 1 << 26 };

static void multiply_on(bmx_ctx *ctx, bmx_mat a, bmx_mat c) {
    REQUIRE_OK(bmx_gemm(ctx, bmx_real(1), a, a, bmx_real(0), c));
    REQUIRE_OK(bmx_scal(ctx, bmx_inv(bmx_at(bmx_block(a, 0, 0, 1, 1))), c));
}

/* The runtime resets only a device that it has started. */
static void reset(void) {
    REQUIRE(cudaSetDevice(0) == cudaSuccess && cudaDeviceReset() == cudaSuccess);
}

/* The program's new memory is likely to lie where ours did. */
static void *reset_and_allocate(void) {
    void *own;
    reset();
    REQUIRE(cudaMalloc(&own, BYTES) == cudaSuccess && cudaMemset(own, 7, BYTES) == cudaSuccess);
    return own;
}

static void check_untouched(void *own) {
    static char copy[BYTES];
    REQUIRE(cudaMemcpy(copy, own, BYTES, cudaMemcpyDeviceToHost) == cudaSuccess);
    REQUIRE(copy[0] == 7 && memcmp(copy, copy + 1, BYTES - 1) == 0);
    REQUIRE(cudaFree(own) == cudaSuccess);
}

int main(void) {
    static double numbers[] = {3, 0, 0, 3};
    bmx_ctx *ctx;
    bmx_mat a, c, lost;
    void *data;
    check_product(ORDER);
    reset();
    check_product(ORDER);
    REQUIRE_OK(bmx_open(NULL, &ctx));
    REQUIRE_OK(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 2, 2, numbers, 2, &a));
    REQUIRE_OK(bmx_new(BMX_F64, BMX_COL_MAJOR, 2, 2, &c));
    REQUIRE_OK(bmx_new(BMX_F64, BMX_COL_MAJOR, 2, 2, &lost));
    multiply_on(ctx, a, lost);
    void *own = reset_and_allocate();
    REQUIRE(bmx_host(lost, BMX_READ, &data) == BMX_ERR_DATA_LOST && strstr(bmx_error(), "reset"));
    REQUIRE_OK(bmx_free(lost));
    multiply_on(ctx, a, c);
    REQUIRE(bmx_host(c, BMX_READ, &data) == BMX_OK && *(double *)data == 3);
    check_product(ORDER);
    check_untouched(own);
    own = reset_and_allocate();
    REQUIRE(bmx_free(a) == BMX_OK && bmx_free(c) == BMX_OK);
    bmx_close(ctx);
    check_untouched(own);
    return EXIT_SUCCESS;
}
