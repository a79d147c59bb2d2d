/* The kernels of a sparse call. backends/kernels/sparse says what each does. OpenCL reads this too.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_STEPS_H
#define BLASMUX_BACKEND_STEPS_H

/* clang-format off */
#define EACH_SPARSE_KERNEL(X) \
    X(sum_runs) X(scan_runs) X(write_offsets) X(plan_product) X(multiply_pieces) X(add_carries) \
    X(count_nonzeros) X(gather_nonzeros) X(scatter_entries) X(find_diagonal) X(list_entries) \
    X(merge_runs) X(write_transpose) X(count_products) X(measure_rows) X(expand_products) \
    X(flag_firsts) X(count_firsts) X(sum_products)
/* clang-format on */

/* These want a few threads with large caches, and so exist only on the host. */
#define EACH_HOST_KERNEL(X) X(multiply_rows) X(count_columns) X(place_columns) X(combine_rows)

enum { RUN_LENGTH = 32, PIECE_LENGTH = 1024, WORK_ARRAYS = 6, LARGEST_GROUP = 256 };

#endif
