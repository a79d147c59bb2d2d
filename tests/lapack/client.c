/* A program that knows nothing of blasmux: client SCENE. INTEGER is its LAPACK's. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#ifndef INTEGER
#define INTEGER int
#endif
#ifndef DGESV
#define DGESV dgesv_
#endif

void DGESV(const INTEGER *n, const INTEGER *nrhs, double *a, const INTEGER *lda, INTEGER *pivots,
           double *b, const INTEGER *ldb, INTEGER *info);

static jmp_buf way_out;

/* As R's, it never returns. */
void xerbla_(const char *name, const INTEGER *position, size_t length) {
    printf("%.5s %d %zu\n", name, (int)*position, length < 5 ? length : 5);
    longjmp(way_out, 1);
}

static void solve(INTEGER lda) {
    const INTEGER n = 3, one = 1;
    double a[] = {1, 2, 4, 0, 2, 0, 1, 0, 2}, b[] = {4, 6, 10};
    INTEGER pivots[] = {-1, -1, -1, -1}, info[] = {-1, -1};
    DGESV(&n, &one, a, &lda, pivots, b, &n, info);
    printf("x %g %g %g, pivots %ld %ld %ld %ld, info %ld %ld\n", b[0], b[1], b[2], (long)pivots[0],
           (long)pivots[1], (long)pivots[2], (long)pivots[3], (long)info[0], (long)info[1]);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "bad") == 0 && !setjmp(way_out))
        solve(2);
    solve(3);
    return 0;
}
