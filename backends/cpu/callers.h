/* Calls a host library's function with BLAS's arguments. Generated. */
#ifndef CPU_CALLERS_H
#define CPU_CALLERS_H

#include <blasmux/backend.h>

/* By variant; NULL for rotg and rotmg, and where BLAS has no such routine. */
extern const char *const cblas_names[BMX_VARIANTS];
extern const char *const fortran_names[BMX_VARIANTS];

void call_cblas(bmx_function function, const bmx_args *args);
void call_cblas_64(bmx_function function, const bmx_args *args);
/* The call is column-major. */
void call_fortran(bmx_function function, const bmx_args *args);
void call_fortran_64(bmx_function function, const bmx_args *args);

#endif
