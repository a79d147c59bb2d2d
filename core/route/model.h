/* How long a call should take on a device of a given speed. */
#ifndef ROUTE_MODEL_H
#define ROUTE_MODEL_H

#include "routine/workload.h"

/* On host arrays, transfers included. */
double round_trip_seconds(const bmx_speed *speed, const workload *load);
/* On Mats, of which the device lacks so many bytes. */
double resident_seconds(const bmx_speed *speed, const workload *load, double missing);

bool is_memory_bound(const bmx_speed *speed, const workload *load);

#endif
