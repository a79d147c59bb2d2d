/* Calls a host library's function with the arguments of a BLAS-form call. Generated. */
#ifndef CPU_CALLERS_H
#define CPU_CALLERS_H

#include "letters.h"

/* By variant; NULL for rotg and rotmg, and where BLAS has no such routine. */
extern const char *const cblas_names[BMX_VARIANTS];
extern const char *const fortran_names[BMX_VARIANTS];

void call_cblas(bmx_function function, const bmx_call *call);
void call_cblas_64(bmx_function function, const bmx_call *call);
/* The call is column-major. */
void call_fortran(bmx_function function, const bmx_call *call);
void call_fortran_64(bmx_function function, const bmx_call *call);

#endif
