/* Whether a backend can have a GPU here, told from the system's files. */
#ifndef BACKENDS_PRESENCE_H
#define BACKENDS_PRESENCE_H

#include <stdbool.h>
#include <stdint.h>

/* Its PCI vendor id. */
enum { NVIDIA = 0x10DE };

bool may_have_cuda_gpu(uint32_t taken_maker);
bool may_have_opencl_gpu(uint32_t taken_maker);

/* NULL if NVIDIA's driver is there and shows a device. */
const char *cuda_driver_problem(void);

#endif
