/* What a call costs, and what it asks of a device. */
#ifndef ROUTINE_WORKLOAD_H
#define ROUTINE_WORKLOAD_H

#include <blasmux/backend.h>

struct device;

/* For operands in Mats: the bytes that a device lacks. `d` is NULL for one not yet found. */
typedef struct {
    double (*missing_bytes)(const void *context, const struct device *d);
    const void *context;
} residence;

typedef struct {
    int variant;
    double flops, read, written; /* the last two in bytes */
    double spared;    /* of those that it reads, the ones that a device need not be sent */
    int64_t sides[4]; /* calls whose sides are alike are taken to be as fast */
    /* For LAPACK: the share by which the CPU takes longer than those costs say, and the time that a
     * device spends on small steps or waits for the host, by its speed's has_lapack. */
    double host_slowness, serial_seconds[2];
    bool needs_double, is_sparse;
    bool needs_host; /* it does not round to nearest, as every device does */
    bool is_crowded; /* other threads' calls are running */
    /* A call has one of these two. */
    const residence *mats;
    const bmx_call *on_arrays;
} workload;

/* What the views alone decide. The costs take a tenth of a small native call's time. */
workload workload_of(const bmx_call *call, bool has_costs);

/* Multiplications and additions, a complex one counting 6 and 2. */
double flops_of(const bmx_call *call);
/* Of the elements that a call reads, and of those that it writes. */
double bytes_read(const bmx_call *call);
double bytes_written(const bmx_call *call);

#endif
