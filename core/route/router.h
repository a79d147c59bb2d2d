/* Sends each call where it will end soonest. */
#ifndef ROUTE_ROUTER_H
#define ROUTE_ROUTER_H

#include "route/selection.h"

/* For operands in Mats: the bytes that a device lacks. `d` is NULL for one not yet found. */
typedef struct {
    double (*missing_bytes)(const void *context, const device *d);
    const void *context;
} residence;

typedef struct {
    device *device; /* open */
    const char *reason;
} choice;

/* `mats` is NULL for a call on host arrays. */
bmx_status route(selection *s, const bmx_call *call, const residence *mats, choice *chosen);

/* Reports how long a call on host arrays took. */
void route_learn(const device *d, const bmx_call *call, double seconds);

#endif
