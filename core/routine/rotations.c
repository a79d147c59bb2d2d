/* Computed in long double, whose range spares these the usual scaling. */
#include "routine/rotations.h"

#include "routine/host.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MAX_EXP >= 4 * DBL_MAX_EXP, "products of doubles must not overflow");

static void put(const bmx_operand *a, int64_t i, long double complex value) {
    set_element(a, i, 0, (double complex)value);
}

static long double real_of(const bmx_operand *a) {
    return creal(element_at(a, 0, 0));
}

/* b becomes z, from which c and s can be rebuilt. */
static void make_real_rotation(const bmx_operand *operands) {
    const long double a = real_of(&operands[0]), b = real_of(&operands[1]);
    const bool a_is_larger = fabsl(a) > fabsl(b);
    const long double r = b == 0 ? a : copysignl(sqrtl(a * a + b * b), a_is_larger ? a : b);
    const long double c = b == 0 ? 1 : a == 0 ? 0 : a / r, s = b == 0 ? 0 : a == 0 ? 1 : b / r;
    put(&operands[0], 0, r);
    put(&operands[2], 0, c);
    put(&operands[3], 0, s);
    put(&operands[1], 0, b == 0 ? 0 : a_is_larger ? s : real_of(&operands[2]) != 0 ? 1 / c : 1);
}

void make_rotation(const bmx_operand operands[4]) {
    if (!is_complex(operands[0].type)) {
        make_real_rotation(operands);
        return;
    }
    const long double complex a = element_at(&operands[0], 0, 0),
                              b = element_at(&operands[1], 0, 0);
    const long double a_size = cabsl(a), norm = hypotl(a_size, cabsl(b));
    const long double complex direction = a == 0 ? 1 : a / a_size;
    put(&operands[0], 0, b == 0 ? a : direction * norm);
    put(&operands[2], 0, b == 0 ? 1 : a_size / norm);
    put(&operands[3], 0, b == 0 ? 0 : direction * conjl(b) / norm);
}

typedef struct {
    long double d[2], x1, h[2][2];
    int flag;
} modified_rotation;

static modified_rotation eliminate(long double d1, long double d2, long double x1, long double y1) {
    const long double p1 = d1 * x1, p2 = d2 * y1;
    const modified_rotation undefined = {.flag = -1};
    if (d1 < 0)
        return undefined;
    if (fabsl(p1 * x1) > fabsl(p2 * y1)) {
        const long double h21 = -y1 / x1, h12 = p2 / p1, u = 1 - h12 * h21;
        return u > 0 ? (modified_rotation){{d1 / u, d2 / u}, x1 * u, {{1, h12}, {h21, 1}}, 0}
                     : undefined;
    }
    const long double h11 = p1 / p2, h22 = x1 / y1, u = 1 + h11 * h22;
    return p2 * y1 < 0 ? undefined
                       : (modified_rotation){{d2 / u, d1 / u}, y1 * u, {{h11, 1}, {-1, h22}}, 1};
}

/* Keeps a weight between 2^-24 and 2^24, at the price of a full matrix. The lower limit is the
 * reference's rounded one. */
static void rescale(modified_rotation *g, int row, bmx_type type) {
    const long double step = 4096, smallest = type == BMX_F32 ? 5.96046e-8F : 5.9604645e-8;
    const long double largest = type == BMX_F32 ? 1.67772e7F : step * step;
    while (g->d[row] != 0 && isfinite(g->d[row]) &&
           (fabsl(g->d[row]) <= smallest || fabsl(g->d[row]) >= largest)) {
        const long double scale = fabsl(g->d[row]) <= smallest ? 1 / step : step;
        g->flag = -1;
        g->d[row] /= scale * scale;
        g->h[row][0] *= scale;
        g->h[row][1] *= scale;
        if (row == 0)
            g->x1 *= scale;
    }
}

void make_modified_rotation(const bmx_operand operands[5]) {
    const bmx_operand *param = &operands[4];
    const long double d1 = real_of(&operands[0]), d2 = real_of(&operands[1]),
                      y1 = real_of(&operands[3]);
    if (!(d1 < 0) && d2 * y1 == 0) {
        put(param, 0, -2);
        return;
    }
    modified_rotation g = eliminate(d1, d2, real_of(&operands[2]), y1);
    rescale(&g, 0, param->type);
    rescale(&g, 1, param->type);
    put(&operands[0], 0, g.d[0]);
    put(&operands[1], 0, g.d[1]);
    put(&operands[2], 0, g.x1);
    put(param, 0, g.flag);
    /* The entries that the flag implies are left alone. */
    for (int at = 0; at < 4; at++)
        if (g.flag != (at == 0 || at == 3 ? 0 : 1))
            put(param, 1 + at, g.h[at % 2][at / 2]);
}
