/* What every sparse kernel is given. It comes after ../arguments.h. */
#ifndef KERNELS_SPARSE_ARGUMENTS_H
#define KERNELS_SPARSE_ARGUMENTS_H

enum { SPARSE_BUFFERS = 11 + WORK_ARRAYS };

/* As in bmx_sparse. The last three count elements into the buffers. */
typedef struct {
    int64_t rows, cols, entries, is_wide, base;
    int64_t offsets, columns, values;
} kernel_csr;

typedef struct {
    kernel_arguments dense;
    kernel_csr a, b, c;
    int64_t conjugates;                /* A's values */
    int64_t items, first, width, step; /* as each kernel says */
} sparse_arguments;

#endif
