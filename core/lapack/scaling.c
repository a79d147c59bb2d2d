#include "lapack/scaling.h"

#include "lapack/screen.h"
#include "routine/host.h"

#include <float.h>
#include <math.h>

static void multiply_by(engine *e, bmx_operand a, double factor) {
    if (factor != 1)
        combine(e, 0, a, factor, a);
}

/* Brings the size to about 2^exponent. */
static double scale(engine *e, bmx_operand a, double size, int exponent) {
    const int furthest = is_double(a.type) ? 1000 : 120;
    if (size == 0 || !isfinite(size))
        return 1;
    const double factor = ldexp(1, (int)max(-furthest, min(exponent - ilogb(size), furthest)));
    multiply_by(e, a, factor);
    return factor;
}

double scale_to_unity(engine *e, lapack_call *call, bmx_operand a) {
    const double size = matrix_norm(e, BMX_LANGE_MAX, a),
                 harmless = is_double(a.type) ? 0x1p100 : 0x1p15;
    if (!isfinite(size))
        call->refusal = "the matrix has an element that is not finite";
    return size > harmless || size < 1 / harmless ? scale(e, a, size, 0) : 1;
}

double scale_if_extreme(engine *e, const lapack_call *call, bmx_operand a) {
    /* The modulus of a finite number may overflow. */
    const double largest = is_double(a.type) ? DBL_MAX : FLT_MAX;
    const double norm = call->has_fallback ? 1 : matrix_norm(e, BMX_LANGE_MAX, a);
    const double size = isinf(norm) && is_complex(a.type) ? largest : norm;
    const int exponent = size > 1 ? well_scaled_exponent(a.type) - 2 : 0;
    return is_well_scaled_number(size, a.type) ? 1 : scale(e, a, size, exponent);
}

void unscale_values(const engine *e, bmx_operand values, double scale) {
    for (int64_t i = 0; e->status == BMX_OK && scale != 1 && i < values.rows; i++)
        set_element(&values, i, 0, element_at(&values, i, 0) / scale);
}

/* The quotient of the scales may overflow where X does not. */
void unscale_solution(engine *e, bmx_operand b, int64_t n, double a_scale, double b_scale) {
    const int exponent = ilogb(a_scale) - ilogb(b_scale);
    multiply_by(e, rows_of(b, 0, n), ldexp(1, exponent / 2));
    multiply_by(e, rows_of(b, 0, n), ldexp(1, exponent - exponent / 2));
    multiply_by(e, rows_of(b, n, b.rows - n), 1 / b_scale);
}
