/* A small Fortran BLAS, which prints its NAME for each dgemm. With -DONLY_DGEMM it has nothing that
 * would tell its conventions. */
#include "conventions.h"

#include <math.h>
#include <stdio.h>

#ifndef NAME
#define NAME "blas"
#endif

/* It knows a letter of its own: 'Z' takes that factor as all zeros. */
static double entry(char trans, const double *a, integer ld, integer i, integer j) {
    return trans == 'Z' ? 0 : trans == 'N' ? a[i + j * ld] : a[j + i * ld];
}

void dgemm_(const char *transa, const char *transb, const integer *m, const integer *n,
            const integer *k, const double *alpha, const double *a, const integer *lda,
            const double *b, const integer *ldb, const double *beta, double *c,
            const integer *ldc) {
    printf("served by %s\n", NAME);
    for (integer j = 0; j < *n; j++)
        for (integer i = 0; i < *m; i++) {
            double sum = 0, *result = &c[i + j * *ldc];
            for (integer l = 0; l < *k; l++)
                sum += entry(*transa, a, *lda, i, l) * entry(*transb, b, *ldb, l, j);
            *result = *alpha * sum + (*beta == 0 ? 0 : *beta * *result);
        }
}

#ifndef ONLY_DGEMM
#define AT(x, inc) (x)[(*(inc) < 0 ? i + 1 - *n : i) * *(inc)]

real_result sdot_(DOT_PARAMETERS(float)) {
    float sum = 0;
    for (integer i = 0; i < *n; i++)
        sum += AT(x, incx) * AT(y, incy);
    return sum;
}

real_result snrm2_(const integer *n, const float *x, const integer *incx) {
    return sqrtf((float)sdot_(n, x, incx, x, incx));
}

integer isamax_(const integer *n, const float *x, const integer *incx) {
    integer best = 0;
    for (integer i = 0; i < *n; i++)
        best = fabsf(x[i * *incx]) > fabsf(x[best * *incx]) ? i : best;
    return *n > 0 ? best + 1 : 0;
}

COMPLEX_DOT(zdotc_, double complex) {
    double complex sum = 0;
    for (integer i = 0; i < *n; i++)
        sum += conj(AT(x, incx)) * AT(y, incy);
    RETURN_COMPLEX(sum);
}

COMPLEX_DOT(cdotu_, float complex) {
    float complex sum = 0;
    for (integer i = 0; i < *n; i++)
        sum += AT(x, incx) * AT(y, incy);
    RETURN_COMPLEX(sum);
}
#endif
