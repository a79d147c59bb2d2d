/* Our kernels on the host. */
#ifndef KERNELS_HOST_H
#define KERNELS_HOST_H

#include "kernels/sparse/launch.h"

/* On the calling thread. */
void run_strided_on_host(const bmx_call *call);
/* One of the groups of a sparse_launch. */
void run_group_on_host(const void *launch, int64_t group);

/* A name in code that is compiled once per type. */
#define PASTED(name, letter) name##_##letter
#define WITH_LETTER(name, letter) PASTED(name, letter)

/* The two host_typed.c are compiled once per type, to define these. */
#define DECLARE_FOR(letter)                                                                        \
    void launch_on_host_##letter(const launch *one, const bmx_call *call);                         \
    void run_group_##letter(const sparse_launch *one, int64_t group);
DECLARE_FOR(s)
DECLARE_FOR(d)
DECLARE_FOR(c)
DECLARE_FOR(z)

#endif
