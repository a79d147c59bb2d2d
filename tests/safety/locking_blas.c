/* A CBLAS whose dgemm holds a lock for long, so that a fork which does not wait for it hangs the
 * child. The rest is the library's that this one is linked with. */
#include <cblas.h>

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static __typeof__(cblas_dgemm) *plain_dgemm;

__attribute__((constructor)) static void find_plain_dgemm(void) {
    plain_dgemm = dlsym(dlopen("libopenblas.so.0", RTLD_LAZY), "cblas_dgemm");
}

void cblas_dgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n,
                 int k, double alpha, const double *a, int lda, const double *b, int ldb,
                 double beta, double *c, int ldc) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    usleep(5000);
    plain_dgemm(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    pthread_mutex_unlock(&lock);
}
