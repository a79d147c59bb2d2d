/* The CPU library's own threads: how many there are, and what fork does to them. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include "cpu/library.h"

extern bmx_host_services host;
void start_host(const bmx_host_services *services);

/* Once, for a library that has just been found. */
void adopt_threads(bmx_device *library, const bmx_family *family);

#endif
