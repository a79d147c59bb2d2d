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
    lane host;
} journey;

static lane *host_lane(journey *j) {
    if (lane_on_host(j->where.device, &j->host) != BMX_OK)
        give_up();
    return &j->host;
}

static lane *rescue(void *context, const device *failed) {
    journey *j = context;
    j->where = fall_back(j->symbols, failed);
    return host_lane(j);
}

/* A new queue needs device memory too. */
static bool take_device_lane(device *d, lane **l) {
    const bmx_status status = lane_take(d, l);
    if (status != BMX_ERR_OUT_OF_MEMORY)
        return status == BMX_OK;
    pool_empty(d);
    return lane_take(d, l) == BMX_OK;
}

static void run(journey *j, const bmx_call *call) {
    device *first = j->where.device;
    const double start = seconds_now();
    lane *l = NULL;
    if (first->info.is_host)
        l = host_lane(j);
    else if (!take_device_lane(first, &l))
        l = rescue(j, first);
    if (offload(l, call, rescue, j) != BMX_OK)
        give_up();
    if (l != &j->host) {
        lane_give(l);
        raise_flags(call);
    }
    if (j->where.device == first)
        route_learn(first, call, seconds_now() - start);
    observe_work(call, seconds_now() - start);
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
