/* Routes a checked native call, places its operands and runs it. */
#include "native/claims.h"
#include "native/request.h"
#include "observe/observe.h"
#include "observe/verify.h"
#include "routine/host.h"
#include "stream/offload.h"

#include <float.h>
#include <math.h>

static bmx_status run_resident(claims *all, claim *const *by_slot, lane *l, bmx_call call,
                               bool *has_started) {
    TRY(place_all(all, l));
    point_operands(&call, by_slot);
    l->untouched = call.operand[BMX_C].buffer;
    const bmx_status status = execute(l, &call);
    *has_started = !l->untouched;
    return status == BMX_OK || *has_started ? note_outcome(all, l, status) : status;
}

/* The operands are current on the host. */
static bmx_call with_numbers(bmx_call call) {
    for (int slot = BMX_ALPHA; slot <= BMX_BETA; slot++) {
        bmx_factor *factor = slot == BMX_ALPHA ? &call.alpha : &call.beta;
        if (!has_operand(&call, slot))
            continue;
        double complex value = element_at(&call.operand[slot], 0, 0) * (factor->negate ? -1 : 1);
        if (factor->invert && call.operation != BMX_OP_SCAL && call.operation != BMX_OP_AXPY) {
            value = factor->is_real ? 1 / creal(value) : 1 / value;
            factor->invert = false;
        }
        *factor = (bmx_factor){creal(value), cimag(value), factor->is_real, false, factor->invert};
        call.operand[slot] = (bmx_operand){0};
    }
    return call;
}

/* The reciprocal of a tiny element, for one. Our kernels divide by the element itself. */
static bool has_huge_factor(const bmx_call *call) {
    const double largest = is_double(call->type) ? DBL_MAX : FLT_MAX;
    return fabs(call->alpha.re) + fabs(call->alpha.im) + fabs(call->beta.re) + fabs(call->beta.im) >
           largest;
}

/* On the CPU, or streamed through a device that the Mats do not fit. */
static bmx_status run_from_host(claims *all, lane *l, const bmx_call *call) {
    TRY(place_all(all, NULL));
    const bmx_call numbers = with_numbers(*call);
    const bmx_call plain = l->device->info.is_host && has_huge_factor(&numbers) ? *call : numbers;
    const int64_t downloaded = thread_traffic().downloaded;
    l->untouched = plain.operand[BMX_C].buffer;
    const bmx_status status = offload(l, &plain, NULL, NULL);
    /* A failure before anything was written or came back has left the output as it was. */
    if (status == BMX_OK || !l->untouched || thread_traffic().downloaded != downloaded)
        return note_outcome(all, NULL, status);
    return status;
}

static bmx_status run_step(const request *r, lane *l, const bmx_call *call) {
    claims all;
    claim *by_slot[BMX_OPERANDS];
    claim_operands(&all, r, call, by_slot);
    if (could_fit(&all, l->device)) {
        bool has_started = false;
        change_users(&all, 1);
        const bmx_status status = run_resident(&all, by_slot, l, *call, &has_started);
        change_users(&all, -1);
        if (status != BMX_ERR_OUT_OF_MEMORY || has_started)
            return status;
    }
    return run_from_host(&all, l, call);
}

static bmx_status run_steps(const request *r, device *d, const bmx_call *steps, int count,
                            bool waits) {
    lane *l;
    TRY(context_lane(r->ctx, d, &l));
    for (int at = 0; at < count; at++)
        TRY(run_step(r, l, &steps[at]));
    return waits ? lane_finish(l) : BMX_OK;
}

static bool bring_all_home(const request *r) {
    claims all;
    claim_operands(&all, r, &r->call, NULL);
    for (int at = 0; at < all.count; at++)
        all.of[at].keeps_elements = true;
    return place_all(&all, NULL) == BMX_OK;
}

/* It waits, so that the time is the call's own. */
static bmx_status run_observed(const request *r, choice where, const bmx_call *steps, int count) {
    const bool verifies = verify_wanted() && bring_all_home(r);
    const bmx_call on_host = verifies ? with_numbers(r->call) : r->call;
    verification check;
    if (verifies)
        verify_start(&check, &on_host, where.device, &plain_family);
    const observation started = observe_start();
    const bmx_status status =
        where.device ? run_steps(r, where.device, steps, count, true) : BMX_OK;
    if (status == BMX_OK)
        observe_end(&started, &r->call, where);
    if (verifies)
        verify_end(&check, &on_host, status == BMX_OK && bring_all_home(r) ? where.device : NULL);
    return status;
}

static bmx_status route_and_run(request *r) {
    const bool observes = is_observing();
    if (observes || r->ctx->selection.count > 1)
        label_call(&r->call);
    bmx_call steps[2];
    const int count = settle(&r->call, steps);
    choice where = {NULL, NULL};
    if (count > 0) {
        const bmx_call *last = &steps[count - 1];
        claims all;
        if (r->ctx->selection.count > 1)
            claim_operands(&all, r, last, NULL);
        const residence mats = {can_be_cut(last) ? missing_bytes : missing_bytes_if_fitting, &all};
        TRY(route(&r->ctx->selection, last, &mats, &where));
    }
    r->ctx->ran_on = count > 0 ? where.device->label : "none";
    if (observes)
        return run_observed(r, where, steps, count);
    return count > 0 ? run_steps(r, where.device, steps, count, false) : BMX_OK;
}

bmx_status submit(request *r) {
    UNCANCELLABLE;
    check_outputs(r);
    return blame(r->function, r->status == BMX_OK ? route_and_run(r) : r->status);
}
