/* The one way of every call: route, observe, verify, recover. */
#include "base/crowd.h"
#include "dispatch/recover.h"
#include "keep/keep.h"
#include "observe/observe.h"
#include "observe/verify.h"

static bmx_status choose_device(task *t) {
    if (t->may_fall_back && t->load.needs_host)
        return route_to_host(t->backends, "the rounding mode", &t->where);
    t->load.is_crowded = t->load.on_arrays && crowd_size() > 0;
    const bmx_status status = route(t->backends, &t->load, &t->where);
    if (status != BMX_OK)
        return fall_back(t, NULL, status);
    if (t->may_fall_back)
        tell_of_missing_backends(t->backends);
    return BMX_OK;
}

static bmx_status run_or_fall_back(task *t) {
    const bmx_status status = t->methods->run(t);
    const device *last = t->where.device;
    return status != BMX_OK && !last->info.is_host && fall_back(t, last, status) == BMX_OK
               ? t->methods->run(t)
               : status;
}

/* A call on host arrays ends before it returns, so its time can teach the router. What counts is
 * its share of the wall time: sixteen that run at once, each on one core, take a sixteenth each. */
static bmx_status run_timed(task *t) {
    const device *first = t->where.device;
    visit own;
    crowd_enter(&own, first->info.is_host, t->where.is_trial);
    const double start = seconds_now();
    const bmx_status status = run_or_fall_back(t);
    const double seconds = seconds_now() - start;
    t->company = crowd_leave(&own);
    if (status == BMX_OK && t->where.device == first)
        route_learn(first, &t->load, seconds / t->company);
    if (status == BMX_OK)
        observe_work(t->load.flops, seconds);
    return status;
}

static bmx_status run(task *t) {
    return !t->where.device ? BMX_OK : t->load.on_arrays ? run_timed(t) : run_or_fall_back(t);
}

static bmx_status run_observed(task *t) {
    const double arrival = seconds_now();
    if (t->has_work)
        TRY(choose_device(t));
    observe_routing(seconds_now() - arrival);
    verification check;
    const bool verifies = verify_start(&check, t);
    const observation started = observe_start();
    bmx_status status = run(t);
    if (status == BMX_OK && t->where.device && t->methods->finish)
        status = t->methods->finish(t);
    if (status == BMX_OK)
        observe_end(&started, t);
    if (verifies)
        verify_end(&check, status == BMX_OK);
    return status;
}

/* The program's own LAPACK calls BLAS while it serves a call, which has been routed and observed.
 */
static bmx_status run_nested(task *t) {
    TRY(route_to_host(t->backends, "", &t->where));
    return t->has_work ? t->methods->run(t) : BMX_OK;
}

bmx_status dispatch(task *t) {
    if (t->load.on_arrays && is_in_crowd())
        return run_nested(t);
    const bool observes = is_observing();
    if (t->load.on_arrays && t->has_work)
        t->load.spared = note_operands(t->load.on_arrays);
    if (t->methods->label && (observes || t->backends->count > 1))
        t->methods->label(t);
    t->load.variant = BMX_VARIANT(t->args->routine, t->args->type);
    if (observes)
        return run_observed(t);
    if (t->has_work)
        TRY(choose_device(t));
    return run(t);
}
