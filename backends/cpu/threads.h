/* The CPU library's own threads: how many there are, and what fork does to them. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include "cpu/library.h"

/* For our own kernels: the cores that this process may use, or OMP_NUM_THREADS if that is fewer. */
int kernel_threads(void);

/* Once, for a library that has just been found. */
void adopt_threads(bmx_device *library, const bmx_family *family);

/* For work that we do in the library's place: as many as the program now allows that. */
int library_threads(const bmx_device *library);

#endif
