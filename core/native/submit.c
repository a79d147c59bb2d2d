/* Routes a checked native call, places its operands and runs it. */
#include "mat/residency.h"
#include "native/request.h"
#include "observe/observe.h"
#include "observe/verify.h"
#include "routine/host.h"
#include "stream/offload.h"

/* What one call does with one storage, through however many operands. */
typedef struct {
    storage *storage;
    const char *name;
    bool is_written, keeps_elements;
    void *buffer;
} claim;

typedef struct {
    int count;
    claim of[BMX_OPERANDS];
    claim *by_slot[BMX_OPERANDS];
} claims;

static void gather_claims(const request *r, const bmx_call *call, claims *all) {
    all->count = 0;
    for (int slot = 0; slot < BMX_OPERANDS; slot++) {
        /* Settling may have made beta of a triangular call's alpha. */
        const int source = slot == BMX_BETA && is_triangular(&r->call) ? BMX_ALPHA : slot;
        storage *s = has_operand(call, slot) ? r->storages[source] : NULL;
        claim *c = all->of;
        while (s && c < all->of + all->count && c->storage != s)
            c++;
        all->by_slot[slot] = s ? c : NULL;
        if (!s)
            continue;
        if (c == all->of + all->count)
            all->of[all->count++] = (claim){.storage = s, .name = r->names[source]};
        c->is_written |= writes_operand(call, slot);
        c->keeps_elements |= reads_operand(call, slot) || !covers_storage(s, &call->operand[slot]);
    }
}

/* A storage that is read over and over is worth moving even where no single call repays it. */
static double missing_bytes(const void *context, const device *d) {
    const claims *all = context;
    double missing = 0;
    for (const claim *c = all->of; c < all->of + all->count; c++) {
        storage *s = c->storage;
        pthread_mutex_lock(&s->lock);
        const bool is_there =
            d && (d->info.is_host ? s->host_is_current : current_replica(s, d) != NULL);
        if (c->keeps_elements && !is_there && !s->is_all_zero)
            missing += (double)(s->elements * s->whole.element_size) / (double)(1 + s->reads);
        pthread_mutex_unlock(&s->lock);
    }
    return missing;
}

static void change_users(const claims *all, int change) {
    for (const claim *c = all->of; c < all->of + all->count; c++) {
        pthread_mutex_lock(&c->storage->lock);
        c->storage->users += change;
        pthread_mutex_unlock(&c->storage->lock);
    }
}

/* On the host if `l` is NULL. */
static bmx_status place_all(claims *all, lane *l) {
    for (claim *c = all->of; c < all->of + all->count; c++) {
        const intent use = !c->is_written      ? WILL_READ
                           : c->keeps_elements ? WILL_UPDATE
                                               : WILL_OVERWRITE;
        pthread_mutex_lock(&c->storage->lock);
        const bmx_status status = place(c->storage, l, use, &c->buffer);
        pthread_mutex_unlock(&c->storage->lock);
        TRY(blame(c->name, status));
    }
    return BMX_OK;
}

static void note_outcome(const claims *all, lane *l, bmx_status status) {
    for (const claim *c = all->of; c < all->of + all->count; c++) {
        storage *s = c->storage;
        pthread_mutex_lock(&s->lock);
        if (status == BMX_OK || !c->is_written) {
            note_use(s, l, c->is_written);
        } else {
            note_ruin(s, l);
            if (!s->host_is_current && !current_replica(s, NULL))
                set_error(status, "%s; %s has lost its only copy", bmx_error(), c->name);
        }
        pthread_mutex_unlock(&s->lock);
    }
}

static bmx_status run_resident(claims *all, lane *l, bmx_call call, bool *has_started) {
    TRY(place_all(all, l));
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        if (all->by_slot[slot])
            call.operand[slot].buffer = all->by_slot[slot]->buffer;
    l->untouched = call.operand[BMX_C].buffer;
    const bmx_status status = execute(l, &call);
    *has_started = !l->untouched;
    if (status == BMX_OK || *has_started)
        note_outcome(all, l, status);
    return status;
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

/* On the CPU, or streamed through a device that the Mats do not fit. */
static bmx_status run_from_host(claims *all, lane *l, const bmx_call *call) {
    TRY(place_all(all, NULL));
    const bmx_call plain = with_numbers(*call);
    const int64_t downloaded = thread_traffic().downloaded;
    const bmx_status status = offload(l, &plain, NULL, NULL);
    /* A failure before anything came back has left the output as it was. */
    if (status == BMX_OK || thread_traffic().downloaded != downloaded)
        note_outcome(all, NULL, status);
    return status;
}

static bool could_fit(const claims *all, const device *d) {
    int64_t total = 0;
    for (const claim *c = all->of; c < all->of + all->count; c++)
        total += pool_rounded(c->storage->elements * c->storage->whole.element_size);
    return !d->info.is_host && total <= device_capacity(d);
}

static bmx_status run_step(const request *r, lane *l, const bmx_call *call) {
    claims all;
    gather_claims(r, call, &all);
    if (could_fit(&all, l->device)) {
        bool has_started = false;
        change_users(&all, 1);
        const bmx_status status = run_resident(&all, l, *call, &has_started);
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
    gather_claims(r, &r->call, &all);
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
        claims all;
        gather_claims(r, &steps[count - 1], &all);
        TRY(route(&r->ctx->selection, &steps[count - 1], &(residence){missing_bytes, &all},
                  &where));
    }
    r->ctx->ran_on = count > 0 ? where.device->label : "none";
    if (observes)
        return run_observed(r, where, steps, count);
    return count > 0 ? run_steps(r, where.device, steps, count, false) : BMX_OK;
}

bmx_status submit(request *r) {
    check_outputs(r);
    return blame(r->function, r->status == BMX_OK ? route_and_run(r) : r->status);
}
