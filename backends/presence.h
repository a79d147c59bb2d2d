/* Whether a backend can have a GPU here, told from the system's files. */
#ifndef BACKENDS_PRESENCE_H
#define BACKENDS_PRESENCE_H

#include <stdbool.h>

bool may_have_cuda_gpu(void);
bool may_have_opencl_gpu(void);

/* Whether a path is that of a GPU's device file; and a file's name, that of a driver's library which
 * holds such files open. */
bool is_gpu_file(const char *path);
bool is_driver_library(const char *name);

/* NULL if NVIDIA's driver is there and shows a device. */
const char *cuda_driver_problem(void);

#endif
