#ifndef NATIVE_CONTEXT_H
#define NATIVE_CONTEXT_H

#include "device/lane.h"
#include "route/selection.h"

#include <blasmux/context.h>

struct bmx_ctx {
    const char *ran_on;
    int lane_count;
    lane *lanes[MOST_CANDIDATES];
    selection selection;
};

/* The context's lane on one of its devices, taken on first use. */
bmx_status context_lane(bmx_ctx *ctx, device *d, lane **found);

#endif
