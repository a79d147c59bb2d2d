/* Scenes about the floating-point environment. */
#include "guest.h"

#include <fenv.h>
#include <math.h>

enum { N = 200 };

static double a[N * N], c[N * N];

static double product_of(double value, double alpha, int n) {
    for (int at = 0; at < N * N; at++)
        a[at] = value;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, 1, alpha, a, N, a, N, 0, c, N);
    return c[0];
}

/* The square of 1 + 2^-52 lies just above a number that a double can hold. */
static void round_each_way(void) {
    const int modes[] = {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_UPWARD};
    for (int at = 0; at < 4; at++) {
        fesetround(modes[at]);
        work();
        fprintf(out, "%a\n", product_of(1 + 0x1p-52, 1, N));
    }
}

static void round_with_sse_alone(void) {
#ifdef __x86_64__
    enum { UPWARD = 0x4000 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | UPWARD);
#endif
    fprintf(out, "%a\n", product_of(1 + 0x1p-52, 1, N));
}

static void raise_flags(void) {
    const double cases[][2] = {{2, NAN}, {NAN, 1}, {2, INFINITY}, {1e200, 1}};
    work();
    for (int at = 0; at < 4; at++) {
        feclearexcept(FE_ALL_EXCEPT);
        product_of(cases[at][0], cases[at][1], 32);
        fprintf(out, "flags %x\n", fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    }
}

/* As gfortran's -ffpe-trap does. */
static void trap(void) {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    work();
}

const scene arithmetic_scenes[] = {{"rounding", round_each_way},
                                   {"SSE rounding", round_with_sse_alone},
                                   {"flags", raise_flags},
                                   {"traps", trap},
                                   {NULL, NULL}};
