/* A CBLAS that forwards to whichever Fortran BLAS the loader gives it, as Netlib's does. */
#include "conventions.h"

double cblas_ddot(integer n, const double *x, integer incx, const double *y, integer incy) {
    double sum = 0;
    for (integer i = 0; i < n; i++)
        sum += x[i * incx] * y[i * incy];
    return sum;
}

void cblas_dgemm(int layout, int transa, int transb, integer m, integer n, integer k, double alpha,
                 const double *a, integer lda, const double *b, integer ldb, double beta, double *c,
                 integer ldc) {
    (void)layout;
    dgemm_(transa == 111 ? "N" : "T", transb == 111 ? "N" : "T", &m, &n, &k, &alpha, a, &lda, b,
           &ldb, &beta, c, &ldc);
}
