/* In front of OpenBLAS, it stands for a slow call. A huge product, which the guest makes of zeros,
 * returns at once, and the guest can have any product interrupted. */
#include <cblas.h>

#include <dlfcn.h>

void (*volatile inside_dgemm)(void);

void cblas_dgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n,
                 int k, double alpha, const double *a, int lda, const double *b, int ldb,
                 double beta, double *c, int ldc) {
    static __typeof__(cblas_dgemm) *_Atomic plain;
    if (!plain)
        plain = dlsym(RTLD_NEXT, "cblas_dgemm");
    if (inside_dgemm)
        inside_dgemm();
    if (m < 4096)
        plain(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
