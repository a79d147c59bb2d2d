#include "kernels/host.h"

void run_strided_on_host(const bmx_call *call) {
    static void (*const by_type[])(const launch *, const bmx_call *) = {
        launch_on_host_s, launch_on_host_d, launch_on_host_c, launch_on_host_z};
    launch launches[2];
    plan_launches(call, 1, 1, launches);
    by_type[call->type - 1](&launches[0], call);
}
