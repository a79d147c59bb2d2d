/* A CBLAS whose dgemm tells the program first. The rest is the library's that this one is linked
 * with. */
#include <cblas.h>

#include <dlfcn.h>

__attribute__((weak)) void on_host_call(void);

void cblas_dgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n,
                 int k, double alpha, const double *a, int lda, const double *b, int ldb,
                 double beta, double *c, int ldc) {
    __typeof__(cblas_dgemm) *real = dlsym(dlopen("libopenblas.so.0", RTLD_LAZY), "cblas_dgemm");
    on_host_call();
    real(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
