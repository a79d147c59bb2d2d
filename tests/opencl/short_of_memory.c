/* Stands for a device that has no room, once, for a buffer that starts as a copy. Only the
 * self-test makes those. */
#include "standin.h"

#include <stdio.h>

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
    static int copies;
    if (!(flags & CL_MEM_COPY_HOST_PTR) || ++copies != 2)
        return REAL(clCreateBuffer)(context, flags, size, host, code);
    fputs("a planted lack of memory\n", stderr);
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}
