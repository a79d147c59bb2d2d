/* long_vectors LENGTH: floats whose telling element is the last, through the 64-bit and native
 * interfaces. They are also a matrix of at least that many elements. */
#include "product.h"

#include <sys/mman.h>

enum { ROWS = 1 << 10 };

static int64_t length, last, cols;

/* Pages that are only read take no memory. */
static float *zeros(int64_t count) {
    const size_t bytes = (size_t)count * sizeof(float);
    float *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(array != MAP_FAILED);
    madvise(array, bytes, MADV_HUGEPAGE);
    return array;
}

static void check_standard(const float *x, float *y) {
    REQUIRE(cblas_snrm2_64(length, x, 1) == 5);
    REQUIRE(cblas_sdot_64(length, x, 1, x, 1) == 25);
    REQUIRE(cblas_isamax_64(length, x, 1) == (size_t)last);
    cblas_saxpy_64(length, 2, x, 1, y, 1);
    REQUIRE(y[1] == 6 && y[last] == -8 && y[last - 1] == 0 && y[length] == 0);
}

static void check_native(bmx_ctx *ctx, const float *x_data, float *y_data) {
    float value;
    int64_t where;
    bmx_mat x, y, result, index;
    REQUIRE_OK(bmx_wrap_const(BMX_F32, BMX_COL_MAJOR, length, 1, x_data, length, &x));
    REQUIRE_OK(bmx_wrap(BMX_F32, BMX_COL_MAJOR, length, 1, y_data, length, &y));
    REQUIRE_OK(bmx_new(BMX_F32, BMX_COL_MAJOR, 1, 1, &result));
    REQUIRE_OK(bmx_wrap(BMX_I64, BMX_COL_MAJOR, 1, 1, &where, 1, &index));
    REQUIRE_OK(bmx_nrm2(ctx, x, result));
    REQUIRE(bmx_read(result, BMX_COL_MAJOR, &value, 1) == BMX_OK && value == 5);
    REQUIRE_OK(bmx_iamax(ctx, x, index));
    REQUIRE(bmx_free(index) == BMX_OK && where == last);
    REQUIRE_OK(bmx_axpy(ctx, bmx_real(1), x, y));
    REQUIRE_OK(bmx_dot(ctx, x, y, result));
    REQUIRE(bmx_read(result, BMX_COL_MAJOR, &value, 1) == BMX_OK && value == 75);
    REQUIRE(bmx_free(x) == BMX_OK && bmx_free(y) == BMX_OK && bmx_free(result) == BMX_OK);
    REQUIRE(y_data[1] == 9 && y_data[last] == -12 && y_data[length] == 0);
}

static void check_matrix(bmx_ctx *ctx, const float *a_data) {
    float *ones = zeros(cols), *sums = zeros(ROWS);
    bmx_mat a, x, y;
    for (int64_t at = 0; at < cols; at++)
        ones[at] = 1;
    cblas_sgemv_64(CblasColMajor, CblasNoTrans, ROWS, cols, 1, a_data, ROWS, ones, 1, 0, sums, 1);
    REQUIRE(sums[1] == 3 && sums[last % ROWS] == -4);
    REQUIRE_OK(bmx_wrap_const(BMX_F32, BMX_COL_MAJOR, ROWS, cols, a_data, ROWS, &a));
    REQUIRE_OK(bmx_wrap(BMX_F32, BMX_COL_MAJOR, cols, 1, ones, cols, &x));
    REQUIRE_OK(bmx_wrap(BMX_F32, BMX_COL_MAJOR, ROWS, 1, sums, ROWS, &y));
    REQUIRE_OK(bmx_gemv(ctx, bmx_real(1), a, x, bmx_real(1), y));
    REQUIRE(bmx_free(a) == BMX_OK && bmx_free(x) == BMX_OK && bmx_free(y) == BMX_OK);
    REQUIRE(sums[1] == 6 && sums[last % ROWS] == -8);
}

int main(int argc, char **argv) {
    bmx_ctx *ctx;
    REQUIRE(argc == 2);
    length = strtoll(argv[1], NULL, 10);
    last = length - 1;
    cols = length / ROWS + 1;
    float *x = zeros(ROWS * cols), *y = zeros(length + 1);
    x[1] = 3;
    x[last] = -4;
    REQUIRE_OK(bmx_open(NULL, &ctx));
    check_standard(x, y);
    check_native(ctx, x, y);
    check_matrix(ctx, x);
    REQUIRE_OK(bmx_close(ctx));
    return EXIT_SUCCESS;
}
