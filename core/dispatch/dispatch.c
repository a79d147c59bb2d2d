/* The one way of every call: route, observe, verify, recover. */
#include "dispatch/recover.h"
#include "observe/observe.h"
#include "observe/verify.h"

static bmx_status choose_device(task *t) {
    if (t->may_fall_back && t->load.needs_host)
        return route_to_host(t->backends, "the rounding mode", &t->where);
    const bmx_status status = route(t->backends, &t->load, &t->where);
    if (status != BMX_OK)
        return fall_back(t, NULL, status);
    if (t->may_fall_back)
        tell_of_missing_backends(t->backends);
    return BMX_OK;
}

/* A call on host arrays ends before it returns, so its time can teach the router. */
static bmx_status run(task *t) {
    const device *first = t->where.device;
    if (!first)
        return BMX_OK;
    const bool is_timed = !t->load.mats;
    const double start = is_timed ? seconds_now() : 0;
    bmx_status status = t->methods->run(t);
    if (status != BMX_OK && !t->where.device->info.is_host && fall_back(t, first, status) == BMX_OK)
        status = t->methods->run(t);
    if (status == BMX_OK && is_timed) {
        const double seconds = seconds_now() - start;
        if (t->where.device == first)
            route_learn(first, &t->load, seconds);
        observe_work(t->load.flops, seconds);
    }
    return status;
}

static bmx_status run_observed(task *t) {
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

bmx_status dispatch(task *t) {
    const bool observes = is_observing();
    if (t->methods->label && (observes || t->backends->count > 1))
        t->methods->label(t);
    t->load.variant = BMX_VARIANT(t->args->routine, t->args->type);
    if (t->has_work)
        TRY(choose_device(t));
    return observes ? run_observed(t) : run(t);
}
