/* The dense kernels in one type, on one thread. */
#include "kernels/host_prelude.h"

#define GROUP INT64_C(0)
#define GROUPS INT64_C(1)

#include "kernels/all.cl"
#include "kernels/host_only.h"

void WITH_LETTER(launch_on_host, LETTER)(const launch *one, const bmx_call *call) {
    static void (*const kernels[])(KERNEL_PARAMETERS) = {EACH_KERNEL(ADDRESS)};
    const bmx_operand *operand = call->operand;
    if (one->kernel == KERNEL_map_tiles && transpose_whole(&one->arguments, operand))
        return;
    kernels[one->kernel](one->arguments, operand[BMX_A].buffer, operand[BMX_B].buffer,
                         operand[BMX_C].buffer, operand[BMX_ALPHA].buffer, operand[BMX_BETA].buffer,
                         NULL);
}
