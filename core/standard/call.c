/* The long way of a standard call. */
#include "observe/observe.h"
#include "observe/verify.h"
#include "routine/host.h"
#include "standard/dispatch.h"
#include "stream/offload.h"

/* The reference's own early returns, beyond what the mathematics gives. */
static bool returns_at_once(const bmx_call *call) {
    const bmx_operand *a = &call->operand[BMX_A], *c = &call->operand[BMX_C];
    bmx_call steps[2];
    if (call->operation == BMX_OP_SCAL && c->ld <= 0)
        return true;
    if (call->operation == BMX_OP_ASUM || call->operation == BMX_OP_IAMAX)
        return a->ld <= 0 || is_empty(a);
    if (is_reduction(call))
        return is_empty(a);
    return (form_of(call) == FORM_MATVEC && a->cols == 0) || settle(call, steps) == 0;
}

typedef struct {
    family symbols;
    choice where;
    lane *rescue_lane;
} journey;

static lane *rescue(void *context, const device *failed) {
    journey *j = context;
    j->where = fall_back(j->symbols, failed);
    if (lane_take(j->where.device, &j->rescue_lane) != BMX_OK)
        give_up();
    return j->rescue_lane;
}

static void run(journey *j, const bmx_call *call) {
    device *first = j->where.device;
    const double start = seconds_now();
    lane *l = NULL;
    const bool has_lane = lane_take(first, &l) == BMX_OK;
    if (offload(has_lane ? l : rescue(j, first), call, rescue, j) != BMX_OK)
        give_up();
    if (has_lane)
        lane_give(l);
    if (j->rescue_lane)
        lane_give(j->rescue_lane);
    else
        route_learn(first, call, seconds_now() - start);
}

static void run_observed(journey *j, const bmx_call *call) {
    const bool verifies = verify_wanted();
    verification check;
    if (verifies)
        verify_start(&check, call, j->where.device, family_of(j->symbols));
    const observation started = observe_start();
    if (j->where.device)
        run(j, call);
    observe_end(&started, call, j->where);
    if (verifies)
        verify_end(&check, call, j->where.device);
}

void standard_call(bmx_call *call, family symbols, caller interface) {
    const bool has_layout = form_of(call) != FORM_VECTOR;
    if (has_layout && call->layout != BMX_ROW_MAJOR && call->layout != BMX_COL_MAJOR) {
        report_invalid(call, 0, interface);
        return;
    }
    const int invalid = first_invalid(call);
    if (invalid) {
        report_invalid(call, invalid, interface);
        return;
    }
    describe(call);
    if (is_reduction(call))
        set_element(&call->operand[BMX_C], 0, 0, call->operation == BMX_OP_IAMAX ? -1 : 0);
    journey j = {.symbols = symbols};
    if (!returns_at_once(call))
        j.where = choose_device(symbols, call);
    if (is_observing())
        run_observed(&j, call);
    else if (j.where.device)
        run(&j, call);
}
