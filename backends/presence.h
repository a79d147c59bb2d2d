/* Whether a backend can have a GPU here, told from the system's files. */
#ifndef BACKENDS_PRESENCE_H
#define BACKENDS_PRESENCE_H

#include <stdbool.h>

bool may_have_cuda_gpu(void);
bool may_have_opencl_gpu(void);

/* NULL if NVIDIA's driver is there and shows a device. */
const char *cuda_driver_problem(void);

#endif
