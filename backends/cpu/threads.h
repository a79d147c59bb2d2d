/* The CPU library's own threads: how many there are, and what fork does to them. */
#ifndef CPU_THREADS_H
#define CPU_THREADS_H

#include "cpu/library.h"

/* The cores that this process may use, within its share as a rank. */
int own_cores(void);
void start_host(int cores, void (*on_load)(void));
extern void (*announce_library)(void);

/* Once, for a library that has just been found. */
void adopt_threads(bmx_device *library, const bmx_family *family);

#endif
