/* How calls of about one size have compared with the model, on each device. */
#ifndef ROUTE_HISTORY_H
#define ROUTE_HISTORY_H

#include "device/device.h"

typedef struct {
    double slowdown; /* measured over modelled time; 1 with no samples */
    int samples;
} experience;

experience recall(const device *d, const bmx_call *call);
void remember(const device *d, const bmx_call *call, double slowdown);

#endif
