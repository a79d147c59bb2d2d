#include "native/submit.h"

#include "base/counters.h"
#include "observe/observe.h"
#include "routine/host.h"
#include "stream/offload.h"

#include <float.h>
#include <math.h>

static bmx_status run_resident(claims *all, claim *const *by_slot, queue *q, bmx_call call,
                               bool *has_started) {
    TRY(place_all(all, q));
    point_operands(&call, by_slot);
    q->untouched = call.operand[BMX_C].buffer;
    q->has_only_copy = true;
    const bmx_status status = execute(q, &call);
    q->has_only_copy = false;
    *has_started = !q->untouched;
    return status == BMX_OK || *has_started ? note_outcome(all, q, status) : status;
}

/* The operands are current on the host. */
static bmx_call with_numbers(bmx_call call) {
    for (int slot = BMX_ALPHA; slot <= BMX_BETA; slot++) {
        bmx_factor *factor = slot == BMX_ALPHA ? &call.alpha : &call.beta;
        if (!has_operand(&call, slot))
            continue;
        double complex value = element_at(&call.operand[slot], 0, 0) * (factor->negate ? -1 : 1);
        if (factor->invert && !operation_traits(&call)->divides) {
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
static bmx_status run_from_host(const claims *all, queue *q, const bmx_call *call) {
    const bmx_call numbers = with_numbers(*call);
    const bmx_call plain = q->device->info.is_host && has_huge_factor(&numbers) ? *call : numbers;
    const int64_t downloaded = thread_traffic().downloaded;
    q->untouched = plain.operand[BMX_C].buffer;
    const bmx_status status = offload(q, &plain, NULL);
    /* A failure before anything was written or came back has left the output as it was. */
    if (status == BMX_OK || !q->untouched || thread_traffic().downloaded != downloaded)
        return note_outcome(all, NULL, status);
    return status;
}

static bmx_status run_step(const request *r, queue *q, const bmx_call *call) {
    claims all;
    claim *by_slot[BMX_OPERANDS];
    all.count = 0;
    claim_operands(&all, r, call, by_slot);
    if (could_fit(&all, q->device)) {
        bool has_started = false;
        change_users(&all, q->device, 1);
        const bmx_status status = run_resident(&all, by_slot, q, *call, &has_started);
        change_users(&all, q->device, -1);
        if (status != BMX_ERR_OUT_OF_MEMORY || has_started)
            return status;
    }
    bmx_status status = hold_on_host(&all, q->device);
    if (status == BMX_OK)
        status = run_from_host(&all, q, call);
    release_on_host(&all);
    return status;
}

typedef struct {
    native_task native;
    int step_count;
    bmx_call steps[2];
} dense_task;

static bmx_status run_steps(task *t) {
    dense_task *d = (dense_task *)t;
    TRY(context_queue(d->native.request->ctx, t->where.device, &d->native.queue));
    for (int at = 0; at < d->step_count; at++)
        TRY(run_step(d->native.request, d->native.queue, &d->steps[at]));
    return BMX_OK;
}

static void label(task *t) {
    label_request(((native_task *)t)->request);
}

bmx_status finish_native(task *t) {
    return queue_finish(((native_task *)t)->queue);
}

bool bring_mats_home(task *t, bmx_call *call) {
    const request *r = ((native_task *)t)->request;
    claims all;
    all.count = 0;
    claim_operands(&all, r, &r->call, NULL);
    for (int at = 0; at < all.count; at++)
        all.of[at].keeps_elements = true;
    const bool is_home = place_all(&all, NULL) == BMX_OK;
    *call = with_numbers(r->call);
    return is_home;
}

bmx_status dispatch_native(native_task *n, const task_methods *methods, const bmx_call *heaviest,
                           bool must_fit) {
    UNCANCELLABLE;
    request *r = n->request;
    const residence mats = {must_fit ? missing_bytes_if_fitting : missing_bytes, &n->routed};
    r->args.routine = r->call.routine;
    r->args.type = r->call.type;
    const bool is_routed = r->ctx->selection.count > 1;
    if (is_routed)
        claim_operands(&n->routed, r, heaviest, NULL);
    n->task = (task){methods, &r->args, workload_of(heaviest, is_routed || is_observing()),
                     n->task.has_work, .backends = &r->ctx->selection};
    n->task.load.needs_host = !rounds_to_nearest();
    n->task.load.emulated_side = side_to_emulate(heaviest, r->ctx->emulated);
    n->task.load.mats = &mats;
    const bmx_status status = dispatch(&n->task);
    if (n->task.where.device || status == BMX_OK)
        r->ctx->ran_on = n->task.where.device ? n->task.where.device->label : "none";
    return status;
}

bmx_status submit(request *r) {
    static const task_methods methods = {run_steps, label, finish_native,
                                         .bring_home = bring_mats_home};
    dense_task d; /* not cleared, since it is large */
    check_outputs(r);
    if (r->status != BMX_OK)
        return blame(r->function, r->status);
    d.step_count = normalise(&r->call, d.steps);
    d.native.request = r;
    d.native.routed.count = 0;
    d.native.task.has_work = d.step_count > 0;
    const bmx_call *last = d.step_count > 0 ? &d.steps[d.step_count - 1] : &r->call;
    return blame(r->function, dispatch_native(&d.native, &methods, last, !can_be_cut(last)));
}
