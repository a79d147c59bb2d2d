#ifndef MAT_SCALAR_H
#define MAT_SCALAR_H

#include <blasmux/scalar.h>

/* For a scalar from bmx_at: its Mat again, as far as the scalar kept it. */
bmx_mat scalar_source(const bmx_scalar *s);

#endif
