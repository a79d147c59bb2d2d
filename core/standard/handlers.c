/* Compiled into both the library and the drop-in, since either may come first in a search. */
#include "standard/xerbla.h"

#pragma GCC visibility push(default)
#include <cblas.h>
#pragma GCC visibility pop

int RowMajorStrg, CBLAS_CallFromC;

void xerbla_(const char *routine, const int *position, size_t length) {
    bmx_private_xerbla(routine, position, length);
}

void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bmx_private_cblas_xerbla(position, routine, format, arguments);
    va_end(arguments);
}
