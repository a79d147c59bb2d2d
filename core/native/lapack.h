/* A checked request for one of LAPACK's routines becomes a task on Mats. */
#ifndef NATIVE_LAPACK_H
#define NATIVE_LAPACK_H

#include "native/request.h"
#include "routine/lapack.h"

/* The request's `args` has the side and the transpose, if there are any. `call` has the options,
 * and gets the results. */
bmx_status submit_lapack(request *r, lapack_call *call);

#endif
