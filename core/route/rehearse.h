/* Runs a smaller call of the same kind on made-up data, so that the device has compiled and loaded
 * what it needs. The call's own arrays are not touched. */
#ifndef ROUTE_REHEARSE_H
#define ROUTE_REHEARSE_H

#include "route/selection.h"

void rehearse(selection *s, device *d, const bmx_call *call);

#endif
