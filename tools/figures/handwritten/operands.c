/* The peers' copies of blasmux's operands, and how far apart two results are. */
#include "compare.h"
#include "suite/problem.h"

#include <cuda_runtime_api.h>
#include <math.h>

enum { CHUNK = 1 << 20 };

void *device_copy(bmx_mat mat) {
    const size_t bytes = (size_t)(mat.rows * mat.cols) * mat.element_size;
    void *data, *copy;
    MUST(bmx_host(mat, BMX_READ, &data));
    MUST(cudaMalloc(&copy, bytes));
    MUST(cudaMemcpy(copy, data, bytes, cudaMemcpyHostToDevice));
    /* The copy may still be under way, and the peers' stream does not wait for it. */
    MUST(cudaDeviceSynchronize());
    return copy;
}

operand random_operand(int64_t rows, int64_t cols, double size) {
    static uint64_t random = 1;
    operand made;
    void *data;
    MUST(bmx_new(BMX_F64, BMX_COL_MAJOR, rows, cols, &made.mat));
    MUST(bmx_host(made.mat, BMX_WRITE, &data));
    for (int64_t at = 0; at < rows * cols; at++)
        ((double *)data)[at] = size * (double)(int64_t)next_random(&random) * 0x1p-63;
    made.array = device_copy(made.mat);
    return made;
}

static double element(bmx_type type, const void *data, int64_t at) {
    return type == BMX_I32 ? ((const int32_t *)data)[at] : ((const double *)data)[at];
}

double distance(bmx_mat ours, const void *theirs) {
    const int64_t count = ours.rows * ours.cols;
    static union {
        double values[CHUNK];
        int32_t indices[CHUNK];
    } chunk;
    void *data;
    double differences = 0, squares = 0;
    MUST(bmx_host(ours, BMX_READ, &data));
    for (int64_t first = 0; first < count; first += CHUNK) {
        const int64_t length = count - first < CHUNK ? count - first : CHUNK;
        MUST(cudaMemcpy(&chunk, (const char *)theirs + first * ours.element_size,
                        (size_t)length * ours.element_size, cudaMemcpyDefault));
        for (int64_t at = 0; at < length; at++) {
            const double value = element(ours.type, data, first + at);
            const double apart = value - element(ours.type, &chunk, at);
            differences += apart * apart;
            squares += value * value;
        }
    }
    return sqrt(differences / squares);
}

double norm_of(bmx_mat mat) {
    bmx_mat norm;
    void *data;
    MUST(bmx_new(real_type(mat.type), BMX_COL_MAJOR, 1, 1, &norm));
    MUST(bmx_nrm2(ctx, mat, norm));
    MUST(bmx_host(norm, BMX_READ, &data));
    const double value = is_double(mat.type) ? *(double *)data : *(float *)data;
    MUST(bmx_free(norm));
    return value;
}
