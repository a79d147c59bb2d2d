#include "cpu/reductions.h"

#include "kernels/host.h"

#include <string.h>
#include <tgmath.h>

#define INLINED static inline __attribute__((always_inline))
#define TYPED(name) WITH_LETTER(name, LETTER)

enum { SEARCH_BLOCK = 256, SUM_LANES = 32 };

INLINED bool has_sign(bmx_operation search) {
    return search == BMX_OP_IMAX || search == BMX_OP_IMIN;
}

INLINED bool wants_smallest(bmx_operation search) {
    return search == BMX_OP_IAMIN || search == BMX_OP_IMIN;
}

#define LETTER s
#define REAL float
#define BITS int32_t
#define MAX_BITS INT32_MAX
#define PARTS 1
#include "cpu/reductions_typed.h"

#define LETTER d
#define REAL double
#define BITS int64_t
#define MAX_BITS INT64_MAX
#define PARTS 1
#include "cpu/reductions_typed.h"

#define LETTER c
#define REAL float
#define BITS int32_t
#define MAX_BITS INT32_MAX
#define PARTS 2
#include "cpu/reductions_typed.h"

#define LETTER z
#define REAL double
#define BITS int64_t
#define MAX_BITS INT64_MAX
#define PARTS 2
#include "cpu/reductions_typed.h"

bmx_function reduction_for(int variant) {
    static const bmx_function *const by_type[] = {reductions_s, reductions_d, reductions_c,
                                                  reductions_z};
    return by_type[BMX_TYPE_OF(variant) - 1][BMX_ROUTINE_OF(variant)];
}
