#include "support.h"

#include "private.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bmx_ctx *ctx;

void open_backend(void) {
    cmocka_set_message_output(CM_OUTPUT_TAP);
    if (bmx_open(NULL, &ctx) == BMX_OK)
        return;
    const char *backend = getenv("BLASMUX_BACKEND");
    setenv("BLASMUX_BUILD", BUILD_FOLDER, false);
    execlp("python3", "python3", AVAILABILITY_SCRIPT, "judge", backend ? backend : "auto",
           bmx_error(), NULL);
    printf("Bail out! %s\n", bmx_error());
    exit(EXIT_FAILURE);
}

int close_backend(void **state) {
    (void)state;
    return bmx_close(ctx);
}

bool is_on_device(void) {
    raw_device device;
    return bmx_private_device(ctx, &device) == BMX_OK && !device.info->is_host;
}

faulty_controls *faulty_device(void) {
    raw_device device;
    Dl_info plugin;
    if (bmx_private_device(ctx, &device) != BMX_OK || !dladdr(device.backend, &plugin))
        return NULL;
    return dlsym(dlopen(plugin.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "faulty");
}

double number_at(int64_t i, int64_t j, int seed) {
    return (double)((7 * i + 3 * j + i * j + seed) % 9 - 4);
}

bmx_mat numbered(int64_t rows, int64_t cols, int seed) {
    bmx_mat mat;
    void *data;
    assert_ok(bmx_new(BMX_F64, BMX_COL_MAJOR, rows, cols, &mat));
    assert_ok(bmx_host(mat, BMX_WRITE, &data));
    for (int64_t at = 0; at < rows * cols; at++)
        ((double *)data)[at] = number_at(at % rows, at / rows, seed);
    return mat;
}

double element(bmx_mat mat, int64_t i, int64_t j) {
    double value = NAN;
    assert_ok(bmx_read(bmx_block(mat, i, j, 1, 1), BMX_COL_MAJOR, &value, 1));
    return value;
}

void queue_chain(bmx_ctx *on, bmx_mat a, bmx_mat b, bmx_mat c, bmx_mat r) {
    assert_ok(bmx_gemm(on, bmx_real(1), bmx_t(a), bmx_t(b), bmx_real(0), c));
    assert_ok(bmx_dot(on, c, b, r));
    assert_ok(bmx_axpy(on, bmx_neg(bmx_at(r)), b, c));
    assert_ok(bmx_nrm2(on, c, r));
    assert_ok(bmx_scal(on, bmx_inv(bmx_at(r)), c));
}

void check_chain(bmx_mat c, const double *b) {
    void *data;
    double along = 0, squares = 0;
    assert_ok(bmx_host(c, BMX_READ, &data));
    for (int at = 0; at < c.rows * c.cols; at++) {
        along += ((double *)data)[at] * b[at];
        squares += ((double *)data)[at] * ((double *)data)[at];
    }
    assert_near(squares, 1, 1e-12);
    assert_true(fabs(along) < 1e-12);
}
