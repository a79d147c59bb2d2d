/* Our kernels on one thread of the host. */
#ifndef KERNELS_HOST_H
#define KERNELS_HOST_H

#include "kernels/launch.h"

void run_strided_on_host(const bmx_call *call);

/* host_typed.c is compiled once per type, to define each of these. */
void launch_on_host_s(const launch *one, const bmx_call *call);
void launch_on_host_d(const launch *one, const bmx_call *call);
void launch_on_host_c(const launch *one, const bmx_call *call);
void launch_on_host_z(const launch *one, const bmx_call *call);

#endif
