#include "cuda/vendor.h"
#include <stdlib.h>
static long knob(const char *n, long d) {
    const char *v = getenv(n);
    return v ? atol(v) : d;
}
bmx_method best_method(bmx_device *device, const bmx_call *call) {
    (void)device;
    const int64_t order = call->operand[BMX_A].rows;
    if (call->routine == BMX_TRMM)
        return order > knob("K_TRMM_HALF", 1 << 30) ? BMX_IN_HALVES
               : order >= knob("K_OOP", 64)         ? BMX_OUT_OF_PLACE
                                                    : BMX_AS_IT_IS;
    if (call->routine == BMX_TRSM)
        return order > knob("K_TRSM_HALF", 1 << 30) ? BMX_IN_HALVES : BMX_AS_IT_IS;
    if (call->routine == BMX_SYMM || call->routine == BMX_HEMM)
        return order >= knob("K_SYMM", 64) ? BMX_AS_GEMM : BMX_AS_IT_IS;
    return BMX_AS_IT_IS;
}
