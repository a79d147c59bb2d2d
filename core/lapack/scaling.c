#include "lapack/scaling.h"

#include "routine/host.h"

#include <math.h>

double scale_to_unity(engine *e, lapack_call *call, bmx_operand a) {
    const double size = largest_modulus(e, a);
    const int harmless = is_double(a.type) ? 100 : 15, furthest = is_double(a.type) ? 1000 : 120;
    if (!isfinite(size))
        call->refusal = "the matrix has an element that is not finite";
    if (!goes_well(e, call) || size == 0 || magnitude(ilogb(size)) <= harmless)
        return 1;
    const double scale = ldexp(1, (int)max(-furthest, min(-ilogb(size), furthest)));
    combine(e, 0, a, scale, a);
    return scale;
}

void unscale(const engine *e, bmx_operand values, double scale) {
    for (int64_t i = 0; e->status == BMX_OK && scale != 1 && i < values.rows; i++)
        set_element(&values, i, 0, creal(element_at(&values, i, 0)) / scale);
}
