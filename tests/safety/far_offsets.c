/* 32-bit calls whose offsets pass 2^31 and 2^32 must give what they give on compact arrays. With an
 * argument, only dgemm. */
#include "product.h"

#include <sys/mman.h>

enum { N = 5, FAR = (1 << 30) + 3, ROUTINES = 16 };

/* Small whole numbers, so that every result is exact. */
static double *spread(int ld, int seed) {
    double *a = mmap(NULL, (size_t)N * (size_t)ld * sizeof *a, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(a != MAP_FAILED);
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = 0; i < N; i++)
            a[i + j * ld] = (double)((7 * i + 3 * j + i * j + seed) % 9 - 4);
    return a;
}

static void call(int routine, int ld, const double *a, double *b, double *c) {
    const CBLAS_LAYOUT by = CblasColMajor;
    const CBLAS_TRANSPOSE plain = CblasNoTrans;
    switch (routine) {
    case 0:
        return cblas_dgemm(by, plain, CblasTrans, N, N, N, 1, a, ld, b, ld, 2, c, ld);
    case 1:
        return cblas_dsymm(by, CblasLeft, CblasUpper, N, N, 1, a, ld, b, ld, 2, c, ld);
    case 2:
        return cblas_dsyrk(by, CblasLower, plain, N, N, 1, a, ld, 2, c, ld);
    case 3:
        return cblas_dtrsm(by, CblasLeft, CblasLower, plain, CblasUnit, N, N, 1, a, ld, c, ld);
    case 4:
        return cblas_dtrmm(by, CblasRight, CblasUpper, plain, CblasUnit, N, N, 1, a, ld, c, ld);
    case 5:
        return cblas_dgemv(by, plain, N, N, 1, a, ld, b, 1, 2, c, 1);
    case 6:
        return cblas_dgemv(by, CblasTrans, N, N, 1, a, ld, b, -ld, 2, c, ld);
    case 7:
        return cblas_dgbmv(by, plain, N, N, 1, 1, 1, a, ld, b, 1, 2, c, 1);
    case 8:
        return cblas_dsymv(by, CblasLower, N, 1, a, ld, b, 1, 2, c, 1);
    case 9:
        return cblas_dger(by, N, N, 1, a, 1, b, 1, c, ld);
    case 10:
        return cblas_dtrsv(by, CblasUpper, plain, CblasUnit, N, a, ld, c, 1);
    case 11:
        return cblas_dtrmv(by, CblasUpper, plain, CblasUnit, N, a, ld, c, ld);
    case 12:
        return cblas_daxpy(N, 2, a, ld, c, -ld);
    case 13:
        return cblas_dswap(N, b, ld, c, ld);
    case 14:
        *c = cblas_ddot(N, a, ld, b, ld);
        return;
    default:
        *c = (double)cblas_idamax(N, a, ld);
    }
}

int main(int argc, char **argv) {
    (void)argv;
    for (int routine = 0; routine < (argc > 1 ? 1 : ROUTINES); routine++) {
        double *near[3], *far[3];
        for (int at = 0; at < 3; at++) {
            near[at] = spread(N, at);
            far[at] = spread(FAR, at);
        }
        call(routine, N, near[0], near[1], near[2]);
        call(routine, FAR, far[0], far[1], far[2]);
        printf("routine %d\n", routine);
        fflush(stdout);
        for (int at = 0; at < 3; at++) {
            for (int64_t place = 0; place < (int64_t)N * N; place++)
                REQUIRE(near[at][place] == far[at][place % N + place / N * FAR]);
            munmap(far[at], (size_t)N * FAR * sizeof(double));
        }
    }
    return EXIT_SUCCESS;
}
