/* Long strided copies, on several threads. NumPy changes a matrix's layout with one for each
 * column, and CPU libraries do them on one core, which waits for each element in turn. */
#ifndef CPU_COPY_H
#define CPU_COPY_H

#include "cpu/library.h"

/* For any call. False if it is left to the library. */
bool copy_on_threads(const bmx_device *library, const bmx_args *args);

#endif
