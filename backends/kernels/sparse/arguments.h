/* What every sparse kernel is given. It comes after ../arguments.h. */
#ifndef KERNELS_SPARSE_ARGUMENTS_H
#define KERNELS_SPARSE_ARGUMENTS_H

/* clang-format off */
#define EACH_SPARSE_KERNEL(X) \
    X(sum_runs) X(scan_runs) X(write_offsets) X(plan_product) X(multiply_pieces) X(add_carries) \
    X(count_nonzeros) X(gather_nonzeros) X(scatter_entries) X(find_diagonal) X(list_entries) \
    X(merge_runs) X(write_transpose) X(count_products) X(measure_rows) X(expand_products) \
    X(flag_firsts) X(count_firsts) X(sum_products)
/* clang-format on */

/* These want a few threads with large caches, and so exist only on the host. */
#define EACH_HOST_KERNEL(X) X(multiply_rows) X(count_columns) X(place_columns) X(combine_rows)

enum { RUN_LENGTH = 32, PIECE_LENGTH = 1024, WORK_ARRAYS = 6, SPARSE_BUFFERS = 11 + WORK_ARRAYS };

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
