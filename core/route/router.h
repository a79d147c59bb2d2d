/* Sends each call where it will end soonest. */
#ifndef ROUTE_ROUTER_H
#define ROUTE_ROUTER_H

#include "route/selection.h"

typedef struct {
    device *device; /* open */
    const char *reason;
    bool is_trial; /* it holds the claim of base/crowd.h */
} choice;

bmx_status route(selection *s, const workload *load, choice *chosen);
/* To a CPU library that the list names, or else to the default one. */
bmx_status route_to_host(selection *s, const char *reason, choice *chosen);

/* Reports the share of the wall time that a call on host arrays took. */
void route_learn(const device *d, const workload *load, double seconds);

#endif
