/* The floating-point flags that a CPU would have raised, which NumPy turns into warnings. */
#include "routine/call.h"
#include "routine/host.h"
#include "standard/standard.h"

#include <fenv.h>
#include <math.h>

/* CPU libraries lose the flags of larger calls too, in their threads. */
enum { LARGEST_RESULT = 1024 };
enum { HAS_INF = 1, HAS_NAN = 2 };

static int special_of(double re, double im) {
    return isnan(re) || isnan(im) ? HAS_NAN : isinf(re) || isinf(im) ? HAS_INF : 0;
}

static int specials_of(const bmx_operand *a) {
    int found = 0;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = first_row(a, j); i < end_row(a, j); i++) {
            const double complex z = element_at(a, i, j);
            found |= special_of(creal(z), cimag(z));
        }
    return found;
}

int flags_of_result(const bmx_call *call) {
    const bmx_operand *c = &call->operand[BMX_C];
    if (reads_operand(call, BMX_C) || c->rows * c->cols > LARGEST_RESULT)
        return 0;
    const int result = specials_of(c);
    if (!result)
        return 0;
    const int inputs = specials_of(&call->operand[BMX_A]) | specials_of(&call->operand[BMX_B]) |
                       special_of(call->alpha.re, call->alpha.im);
    return (result & HAS_NAN && !(inputs & HAS_NAN) ? FE_INVALID : 0) | (inputs ? 0 : FE_OVERFLOW);
}
