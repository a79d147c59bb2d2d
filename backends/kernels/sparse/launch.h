/* From a sparse call in kernel form to a launch. */
#ifndef KERNELS_SPARSE_LAUNCH_H
#define KERNELS_SPARSE_LAUNCH_H

#include "kernels/launch.h"

#include "kernels/sparse/arguments.h"

typedef struct {
    sparse_kernel_id kernel;
    bmx_type type;
    int64_t groups;
    sparse_arguments arguments;
    void *buffers[SPARSE_BUFFERS]; /* in the kernels' order; NULL where there is none */
} sparse_launch;

void plan_sparse_launch(const bmx_sparse_call *call, const bmx_sparse_step *step,
                        sparse_launch *one);

#endif
