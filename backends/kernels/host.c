#include "kernels/host.h"

void run_strided_on_host(const bmx_call *call) {
    static void (*const by_type[])(const launch *, const bmx_call *) = {
        launch_on_host_s, launch_on_host_d, launch_on_host_c, launch_on_host_z};
    launch launches[2];
    for (int64_t at = 0; at == 0 || at < call->operand[BMX_C].batch_count; at++) {
        const bmx_call member = bmx_members(call, at, 1);
        plan_launches(&member, kernel_for(call, 1), 1, 1, launches);
        by_type[call->type - 1](&launches[0], &member);
    }
}

void run_group_on_host(const void *launch, int64_t group) {
    static void (*const by_type[])(const sparse_launch *, int64_t) = {run_group_s, run_group_d,
                                                                      run_group_c, run_group_z};
    const sparse_launch *one = launch;
    by_type[one->type - 1](one, group);
}
