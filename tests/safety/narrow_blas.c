/* A CBLAS that aborts on a length beyond BLASMUX_PRIVATE_LARGEST_INTEGER, and prints each call that
 * it takes. The rest is the library's that this one is linked with. */
#include <cblas.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(const char *name, int length) {
    const char *largest = getenv("BLASMUX_PRIVATE_LARGEST_INTEGER");
    if (!largest || length > strtol(largest, NULL, 10))
        abort();
    printf("%s %d\n", name, length);
    return dlsym(dlopen("libopenblas.so.0", RTLD_LAZY), name);
}

#define REAL_ONE(name, length) ((__typeof__(name) *)checked(#name, length))

float cblas_snrm2(int n, const float *x, int incx) {
    return REAL_ONE(cblas_snrm2, n)(n, x, incx);
}

float cblas_sdot(int n, const float *x, int incx, const float *y, int incy) {
    return REAL_ONE(cblas_sdot, n)(n, x, incx, y, incy);
}

void cblas_saxpy(int n, float alpha, const float *x, int incx, float *y, int incy) {
    REAL_ONE(cblas_saxpy, n)(n, alpha, x, incx, y, incy);
}

void cblas_sgemv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, int m, int n, float alpha,
                 const float *a, int lda, const float *x, int incx, float beta, float *y,
                 int incy) {
    REAL_ONE(cblas_sgemv, n)(layout, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);
}
