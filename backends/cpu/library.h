/* Finding and loading CBLAS libraries. A library is this backend's device. */
#ifndef CPU_LIBRARY_H
#define CPU_LIBRARY_H

#include <blasmux/backend.h>

struct bmx_device {
    void *handle;
    int integer_size;
    char description[256];
    bmx_function functions[BMX_VARIANTS];
    int (*stop_threads)(void); /* may be NULL */
};

extern bmx_fail report;

void *symbol_of(void *handle, const bmx_family *family, const char *name);

bmx_status find_library(const char *qualifier, const bmx_family *family, int *index);
/* NULL past the last one found so far. */
bmx_device *library_at(int index);

/* Points the library's calls of BLAS names at its own functions rather than at blasmux's. */
void bind_to_itself(void *handle);

/* Ours, with 32-bit integers, where libraries answer wrongly; NULL for the other variants. */
bmx_function mended_function(int variant);

#endif
