/* Stand-ins for what OpenBLAS gets wrong: iamax among NaNs; dsdot, which it sums in single
 * precision; and scasum, whose AVX-512 kernel before 0.3.26 adds the wrong elements at the end.
 * Its other searches and its sum are ours too, since other libraries lack them. Lengths and
 * increments are positive. */
#include "cpu/library.h"
#include "cpu/reductions.h"

#include <tgmath.h>

enum { SUMS = 16 };

WIDEST_VECTORS static double dsdot(int n, const float *x, int incx, const float *y, int incy) {
    double total = 0;
    int64_t i = 0;
    if (incx == 1 && incy == 1 && n >= SUMS) {
        double sums[SUMS] = {0};
        for (; i + SUMS <= n; i += SUMS)
            for (int lane = 0; lane < SUMS; lane++)
                sums[lane] += (double)x[i + lane] * y[i + lane];
        for (int lane = 0; lane < SUMS; lane++)
            total += sums[lane];
    }
    for (; i < n; i++)
        total += (double)x[i * incx] * y[i * incy];
    return total;
}

static float sdsdot(int n, float alpha, const float *x, int incx, const float *y, int incy) {
    return (float)(alpha + dsdot(n, x, incx, y, incy));
}

WIDEST_VECTORS static float scasum(int n, const float *x, int inc) {
    enum { LANES = 64, STEP = LANES / 2 };
    float total = 0;
    int64_t i = 0;
    if (inc == 1 && n >= STEP) {
        float sums[LANES] = {0};
        for (; i + STEP <= n; i += STEP)
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] += fabs(x[2 * i + lane]);
        for (int half = LANES / 2; half > 0; half /= 2)
            for (int lane = 0; lane < half; lane++)
                sums[lane] += sums[lane + half];
        total = sums[0];
    }
    for (; i < n; i++)
        total += fabs(x[2 * i * inc]) + fabs(x[2 * i * inc + 1]);
    return total;
}

bmx_function workaround_for(int variant) {
    switch (variant) {
    case BMX_VARIANT(BMX_DSDOT, BMX_F32):
        return (bmx_function)dsdot;
    case BMX_VARIANT(BMX_SDSDOT, BMX_F32):
        return (bmx_function)sdsdot;
    case BMX_VARIANT(BMX_ASUM, BMX_CF32):
        return (bmx_function)scasum;
    default:
        return reduction_for(variant);
    }
}
