/* How calls of about one size have compared with the model, on each device. */
#ifndef ROUTE_HISTORY_H
#define ROUTE_HISTORY_H

#include "device/device.h"

enum { TRIAL_CALLS = 3 };
/* A device that the model makes this many times slower than the best gets no trial. */
enum { HOPELESS_RATIO = 8 };

typedef struct {
    double slowdown; /* measured over modelled time; 1 with no samples */
    int samples;     /* up to TRIAL_CALLS */
    bool is_stale;   /* it has been passed over for so long that it is due another trial */
} experience;

experience recall(const device *d, const workload *load);
void remember(const device *d, const workload *load, double slowdown);
/* The call went to another device, which seemed `ratio` times as fast. */
void pass_over(const device *d, const workload *load, double ratio);

#endif
