/* Prints what this process gets as a rank: its device, the MiB of Mats that stay on it, and the
 * threads of the CPU library and of the thread pool. */
#include "private.h"
#include "product.h"

#include <dlfcn.h>

enum { MAT_MIB = 16, MAX_MATS = 20 };

int main(void) {
    bmx_ctx *ctx;
    raw_device host;
    REQUIRE_OK(bmx_open(NULL, &ctx));
    for (int at = 0; at < MAX_MATS; at++) {
        bmx_mat large;
        REQUIRE_OK(bmx_new(BMX_F64, BMX_COL_MAJOR, MAT_MIB << 17, 1, &large));
        REQUIRE_OK(bmx_scal(ctx, bmx_real(2), bmx_block(large, 0, 0, 1, 1)));
    }
    REQUIRE_OK(bmx_private_find("cpu:openblas", &host));
    int (*threads)(void) = dlsym(dlopen("libopenblas.so.0", RTLD_LAZY), "openblas_get_num_threads");
    printf("%s %d %d %d\n", bmx_ran_on(ctx), (int)(bmx_count(BMX_DEVICE_BYTES_PEAK) >> 20),
           threads(), host.info->threads);
    return bmx_close(ctx);
}
