#ifndef NATIVE_CONTEXT_H
#define NATIVE_CONTEXT_H

#include "binding/symbols.h"
#include "device/lane.h"
#include "route/selection.h"

#include <blasmux/context.h>

struct bmx_ctx {
    const char *ran_on;
    int lane_count;
    lane *lanes[MOST_CANDIDATES];
    selection selection;
};

/* Makes a context, and has `start` open a first device for it. */
typedef bmx_status (*context_starter)(bmx_ctx *ctx, void *argument);
bmx_status open_context(const char *backends, context_starter start, void *argument,
                        bmx_ctx **opened);

/* The context's lane on one of its devices, taken on first use. */
bmx_status context_lane(bmx_ctx *ctx, device *d, lane **found);

#endif
