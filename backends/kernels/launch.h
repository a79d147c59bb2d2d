/* From a call in strided form to the launches of our kernels. */
#ifndef KERNELS_LAUNCH_H
#define KERNELS_LAUNCH_H

#include <blasmux/backend.h>

#include "kernel_constants.h"

#include "kernels/arguments.h"

typedef enum { EACH_KERNEL(KERNEL_ID) KERNELS } kernel_id;

enum { SCRATCH_BYTES = MAX_PARTIALS * PARTIAL_BYTES };

/* After `arguments` a kernel takes the call's five buffers, then SCRATCH_BYTES of the queue's. */
typedef struct {
    kernel_id kernel;
    int64_t groups;
    kernel_arguments arguments;
} launch;

/* `shape` gives the rows and columns. The threads are not yet spread. */
kernel_arguments arguments_of(const bmx_call *call, const bmx_operand *shape);

kernel_id kernel_for(const bmx_call *call, int64_t group_size);

/* `group_size` is a power of two up to LARGEST_GROUP. Gives the number of launches. */
int plan_launches(const bmx_call *call, kernel_id kernel, int64_t group_size, int64_t max_groups,
                  launch launches[2]);

#endif
