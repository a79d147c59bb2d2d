/* BLAS's error handlers. A program may define its own in place of ours. */
#ifndef STANDARD_XERBLA_H
#define STANDARD_XERBLA_H

#include <blasmux/base.h>

#include <stdarg.h>
#include <stddef.h>

BMX_API void xerbla_(const char *routine, const int *position, size_t length);

/* Netlib's CBLAS and its test programs share these. */
BMX_API extern int RowMajorStrg, CBLAS_CallFromC;

/* The default handlers, for the drop-in's copies. */
BMX_API void bmx_private_xerbla(const char *routine, const int *position, size_t length);
BMX_API void bmx_private_cblas_xerbla(int position, const char *routine, const char *format,
                                      va_list arguments);

#endif
