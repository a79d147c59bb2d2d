/* A backend's own factorizations, which are quick but not trusted. */
#ifndef LAPACK_VENDOR_H
#define LAPACK_VENDOR_H

#include "lapack/engine.h"

/* False if the call is still to be done, on operands that are as they were. */
bool factor_by_vendor(engine *e, lapack_call *call);

#endif
