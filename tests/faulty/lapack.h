#ifndef FAULTY_LAPACK_H
#define FAULTY_LAPACK_H

#include <blasmux/backend.h>

void factor_naively(bmx_factorization *problem);

#endif
