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
    binding *binding;
    const bmx_call *call;
    caller_state caller;
    choice where;
    lane host;
    int flags; /* floating-point ones, for the caller */
} journey;

static lane *host_lane(journey *j) {
    if (lane_on_host(j->where.device, &j->host) != BMX_OK)
        give_up();
    return &j->host;
}

static lane *rescue(void *context, const device *failed) {
    journey *j = context;
    j->where = fall_back(j->binding, failed);
    return host_lane(j);
}

/* A new queue needs device memory too. */
static bmx_status take_device_lane(device *d, lane **l) {
    const bmx_status status = lane_take(d, l);
    if (status != BMX_ERR_OUT_OF_MEMORY)
        return status;
    pool_empty(d);
    return lane_take(d, l);
}

/* It fails only before it has begun. */
static bmx_status run_on_device(void *context) {
    journey *j = context;
    lane *l;
    TRY(device_check_descriptors(j->where.device));
    TRY(take_device_lane(j->where.device, &l));
    if (offload(l, j->call, rescue, j) != BMX_OK)
        give_up();
    lane_give(l);
    j->flags = flags_of_result(j->call);
    return BMX_OK;
}

static void run_on_host(journey *j) {
    host_lane(j)->caller = &j->caller;
    if (offload(&j->host, j->call, NULL, NULL) != BMX_OK)
        give_up();
}

static void run(journey *j) {
    device *first = j->where.device;
    const double start = seconds_now();
    if (first->info.is_host) {
        run_on_host(j);
    } else if (call_driver(run_on_device, j, WHOLE_CALL) != BMX_OK) {
        j->where = fall_back(j->binding, first);
        run_on_host(j);
    }
    const double seconds = seconds_now() - start;
    if (j->where.device == first)
        route_learn(first, j->call, seconds);
    observe_work(j->call, seconds);
}

static void run_observed(journey *j) {
    const bool verifies = verify_wanted();
    verification check;
    if (verifies)
        verify_start(&check, j->call, j->where.device, &j->binding->family);
    const observation started = observe_start();
    if (j->where.device)
        run(j);
    observe_end(&started, j->call, j->where);
    if (verifies)
        verify_end(&check, j->call, j->where.device);
}

static void route_and_run(bmx_call *call, binding *b) {
    const bool is_nearest = rounds_to_nearest();
    journey j = {b, call, .flags = 0};
    suspend_caller(&j.caller);
    if (!returns_at_once(call))
        j.where = is_nearest ? choose_device(b, call) : choose_host(b, "the rounding mode");
    if (is_observing())
        run_observed(&j);
    else if (j.where.device)
        run(&j);
    resume_caller(&j.caller);
    if (j.flags)
        feraiseexcept(j.flags);
}

/* As first_invalid, but -1 for the layout. */
static int check_arguments(const bmx_call *call) {
    const bool has_layout = form_of(call) != FORM_VECTOR;
    return has_layout && call->layout != BMX_ROW_MAJOR && call->layout != BMX_COL_MAJOR
               ? -1
               : first_invalid(call);
}

/* OpenBLAS's gemv knows more letters than we do. A library that does not reports the same position
 * as we would. */
static bool is_unknown_letter(const bmx_call *call, int position, const binding *b) {
    const argument which = position > 0 ? routine_table[call->routine].args[position - 1] : ARG_END;
    return b->family.is_fortran && (which == ARG_TRANSA || which == ARG_TRANSB) &&
           argument_value(call, which) == 0;
}

bool standard_call(bmx_call *call, binding *b) {
    const bool has_own = b->own[BMX_VARIANT(call->routine, call->type)];
    /* Inside the gate, it is a library that forwards a call which we have seen already. */
    if (has_own && (b->is_opaque || gate_is_entered()))
        return false;
    const int invalid = check_arguments(call);
    if (invalid && has_own && is_unknown_letter(call, invalid, b))
        return false;
    if (invalid) {
        report_invalid(call, (int)most(0, invalid), b->family.is_fortran);
        return true;
    }
    describe(call);
    if (is_reduction(call))
        set_element(&call->operand[BMX_C], 0, 0, call->operation == BMX_OP_IAMAX ? -1 : 0);
    route_and_run(call, b->is_opaque ? default_binding(b->spelling) : b);
    return true;
}
