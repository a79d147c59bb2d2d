/* A BLAS that opens another and forwards to it, as FlexiBLAS and libblastrampoline do. */
#include "conventions.h"

#include <dlfcn.h>
#include <stdlib.h>

#define BEHIND(name) ((__typeof__(name) *)dlsym(dlopen(getenv("BEHIND"), RTLD_NOW), #name))

real_result sdot_(DOT_PARAMETERS(float)) {
    return BEHIND(sdot_)(n, x, incx, y, incy);
}

double cblas_ddot(integer n, const double *x, integer incx, const double *y, integer incy) {
    return BEHIND(cblas_ddot)(n, x, incx, y, incy);
}

void dgemm_(const char *transa, const char *transb, const integer *m, const integer *n,
            const integer *k, const double *alpha, const double *a, const integer *lda,
            const double *b, const integer *ldb, const double *beta, double *c,
            const integer *ldc) {
    BEHIND(dgemm_)(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void cblas_dgemm(int layout, int transa, int transb, integer m, integer n, integer k, double alpha,
                 const double *a, integer lda, const double *b, integer ldb, double beta, double *c,
                 integer ldc) {
    BEHIND(cblas_dgemm)(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
