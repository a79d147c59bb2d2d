/* Fortran BLAS as a test's libraries and callers declare it. -DILP64 gives 64-bit integers, -DF2C a
 * double in place of a float result, and -DHIDDEN_RESULT a complex result through a first argument.
 */
#ifndef BINDING_CONVENTIONS_H
#define BINDING_CONVENTIONS_H

#include <complex.h>
#include <stdint.h>

#ifdef ILP64
typedef int64_t integer;
#else
typedef int32_t integer;
#endif

#ifdef F2C
typedef double real_result;
#else
typedef float real_result;
#endif

#define DOT_PARAMETERS(type)                                                                       \
    const integer *n, const type *x, const integer *incx, const type *y, const integer *incy

#ifdef HIDDEN_RESULT
#define COMPLEX_DOT(name, type) void name(__typeof__(type) *result, DOT_PARAMETERS(type))
#define RETURN_COMPLEX(value) *result = (value)
#define CALL_COMPLEX(result, name, ...) name(&(result), __VA_ARGS__)
#else
#define COMPLEX_DOT(name, type) type name(DOT_PARAMETERS(type))
#define RETURN_COMPLEX(value) return (value)
#define CALL_COMPLEX(result, name, ...) ((result) = name(__VA_ARGS__))
#endif

real_result sdot_(DOT_PARAMETERS(float));
real_result snrm2_(const integer *n, const float *x, const integer *incx);
integer isamax_(const integer *n, const float *x, const integer *incx);
COMPLEX_DOT(zdotc_, double complex);
COMPLEX_DOT(cdotu_, float complex);
void dgemm_(const char *transa, const char *transb, const integer *m, const integer *n,
            const integer *k, const double *alpha, const double *a, const integer *lda,
            const double *b, const integer *ldb, const double *beta, double *c, const integer *ldc);

double cblas_ddot(integer n, const double *x, integer incx, const double *y, integer incy);
void cblas_dgemm(int layout, int transa, int transb, integer m, integer n, integer k, double alpha,
                 const double *a, integer lda, const double *b, integer ldb, double beta, double *c,
                 integer ldc);

#endif
