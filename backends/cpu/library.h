/* Finding and loading BLAS libraries. A device is a library and a way of calling it. */
#ifndef CPU_LIBRARY_H
#define CPU_LIBRARY_H

#include <blasmux/backend.h>

struct bmx_device {
    void *handle;
    const void *owner; /* the same in each instance of a library, as is `index` */
    int index, max_threads;
    bmx_family family;
    char description[256];
    bmx_function functions[BMX_VARIANTS];
    int (*count_threads)(void), (*stop_threads)(void); /* may be NULL */
};

extern const bmx_services *services;
extern bmx_fail report;

void *symbol_of(void *handle, const bmx_family *family, const char *name);

bmx_status find_library(const char *qualifier, const bmx_family *family, int *instance);
/* NULL past the last one found so far. */
bmx_device *library_at(int instance);
int library_of(int instance);

/* By the family's interface and conventions. */
void call_library(bmx_function function, const bmx_family *family, const bmx_args *args);

/* Points the library's calls of BLAS names at its own functions rather than at blasmux's. False,
 * with errno set, if it cannot. */
bool bind_to_itself(void *handle);

/* Ours, with 32-bit integers, where libraries answer wrongly or lack the routine; else NULL. */
bmx_function workaround_for(int variant);

#endif
