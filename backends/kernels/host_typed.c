/* The prelude for plain C. The build defines REAL, IS_COMPLEX and LAUNCH_ON_HOST. */
#include "kernels/host.h"

#include <math.h>

typedef REAL real;
typedef double wide;

#define WIDE_IS_DOUBLE 1
#define KERNEL static
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL
#define SHARED
#define LOCAL
#define BARRIER
#define LOCAL_BARRIER
#define UNROLLED
#define THREAD 0
#define MEMBER 0
#define GROUP 0
#define GROUPS INT64_C(1)
#define GROUP_SIZE 1

/* All kernels have one signature, and none needs all of it. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "kernels/all.cl"

#define ADDRESS(name) name,

void LAUNCH_ON_HOST(const launch *one, const bmx_call *call) {
    static void (*const kernels[])(KERNEL_PARAMETERS) = {EACH_KERNEL(ADDRESS)};
    const bmx_operand *operand = call->operand;
    kernels[one->kernel](one->arguments, operand[BMX_A].buffer, operand[BMX_B].buffer,
                         operand[BMX_C].buffer, operand[BMX_ALPHA].buffer, operand[BMX_BETA].buffer,
                         NULL);
}
