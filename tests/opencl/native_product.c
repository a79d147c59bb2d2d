/* Makes a rank update on Mats, and prints its error if it has one. */
#include <blasmux.h>
#include <stdio.h>

int main(void) {
    bmx_ctx *ctx;
    bmx_mat a, c;
    bmx_status status = bmx_open("opencl", &ctx);
    if (status == BMX_OK)
        status = bmx_new(BMX_F32, BMX_COL_MAJOR, 20, 20, &a);
    if (status == BMX_OK)
        status = bmx_new(BMX_F32, BMX_COL_MAJOR, 20, 20, &c);
    if (status == BMX_OK)
        status = bmx_syrk(ctx, bmx_real(1), a, bmx_real(0), bmx_symmetric(c, BMX_LOWER));
    if (status != BMX_OK)
        puts(bmx_error());
    return status != BMX_OK;
}
