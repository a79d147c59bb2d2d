#include "suite/matrices.h"

#include "suite/problem.h"

#include <math.h>

/* With `columns` NULL, only the row's length. */
typedef int64_t (*row_maker)(int64_t size, int64_t row, int32_t *columns, double *values);

static int64_t poisson_row(int64_t side, int64_t row, int32_t *columns, double *values) {
    const int64_t steps[] = {-side * side, -side, -1, 0, 1, side, side * side};
    int64_t length = 0;
    for (int at = 0; at < COUNT_OF(steps); at++) {
        const int64_t step = steps[at];
        if (step != 0 && row / magnitude(step) % side == (step < 0 ? 0 : side - 1))
            continue;
        if (columns) {
            columns[length] = (int32_t)(row + step);
            values[length] = step == 0 ? 6 : -1;
        }
        length++;
    }
    return length;
}

/* One column from each of as many equal ranges. */
static int64_t power_law_row(int64_t size, int64_t row, int32_t *columns, double *values) {
    uint64_t random = (uint64_t)row << 32;
    const double uniform = (double)((next_random(&random) >> 11) + 1) * 0x1p-53;
    const int64_t length = (int64_t)fmin((double)size, 2 / (3 * uniform));
    for (int64_t at = 0; columns && at < length; at++) {
        const uint64_t bits = next_random(&random);
        columns[at] = (int32_t)(at * (size / length) + (int64_t)(bits % (uint64_t)(size / length)));
        values[at] = (double)(int64_t)bits * 0x1p-63;
    }
    return length;
}

bmx_status generate_matrix(matrix_kind kind, int64_t rows, bmx_csr **made) {
    const row_maker make_row = kind == POISSON ? poisson_row : power_law_row;
    const int64_t size = kind == POISSON ? (int64_t)cbrt((double)rows + 0.5) : rows;
    int64_t entries = 0;
    bmx_mat arrays[3];
    void *data[3];
    rows = kind == POISSON ? size * size * size : rows;
    for (int64_t row = 0; row < rows; row++)
        entries += make_row(size, row, NULL, NULL);
    for (int at = 0; at < 3; at++) {
        bmx_status status = bmx_new(at == 2 ? BMX_F64 : BMX_I32, BMX_COL_MAJOR,
                                    at ? entries : rows + 1, 1, &arrays[at]);
        if (status != BMX_OK || (status = bmx_host(arrays[at], BMX_WRITE, &data[at])) != BMX_OK)
            return status;
    }
    int32_t *offsets = data[0];
    for (int64_t row = 0, at = 0; row < rows; offsets[++row] = (int32_t)at)
        at += make_row(size, row, (int32_t *)data[1] + at, (double *)data[2] + at);
    return bmx_csr_wrap(rows, rows, 0, arrays[0], arrays[1], arrays[2], made);
}

void free_generated(bmx_csr *a) {
    const bmx_csr_parts parts = bmx_csr_parts_of(a);
    bmx_csr_free(a);
    bmx_free(parts.offsets);
    bmx_free(parts.columns);
    bmx_free(parts.values);
}
