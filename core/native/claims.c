#include "native/claims.h"

#include <math.h>

claim *add_claim(claims *all, storage *s, const char *name, bool is_written, bool keeps_elements) {
    claim *c = all->of;
    while (c < all->of + all->count && c->storage != s)
        c++;
    if (c == all->of + all->count)
        all->of[all->count++] = (claim){.storage = s, .name = name};
    c->is_written |= is_written;
    c->keeps_elements |= keeps_elements;
    return c;
}

void claim_operands(claims *all, const request *r, const bmx_call *call,
                    claim *by_slot[BMX_OPERANDS]) {
    for (int slot = 0; slot < BMX_OPERANDS; slot++) {
        /* Normalising may have made beta of a triangular call's alpha. */
        const int source = slot == BMX_BETA && is_triangular(&r->call) ? BMX_ALPHA : slot;
        storage *s = has_operand(call, slot) ? r->storages[source] : NULL;
        claim *c =
            !s ? NULL
               : add_claim(all, s, r->names[source], writes_operand(call, slot),
                           reads_operand(call, slot) || !covers_storage(s, &call->operand[slot]));
        if (by_slot)
            by_slot[slot] = c;
    }
}

void point_operands(bmx_call *call, claim *const by_slot[BMX_OPERANDS]) {
    for (int slot = 0; slot < BMX_OPERANDS; slot++)
        if (by_slot[slot]) {
            call->operand[slot].buffer = by_slot[slot]->where.buffer;
            call->operand[slot].offset += by_slot[slot]->where.offset;
        }
}

static int64_t bytes_of(const storage *s) {
    return s->elements * s->whole.element_size;
}

static bool is_at_home(const storage *s, const device *d) {
    return s->is_foreign && s->replicas[0].device == d;
}

/* A storage that is read over and over is worth moving even where no single call repays it. The
 * caller's device memory must travel for every call elsewhere, and back if it is written. */
double missing_bytes(const void *context, const device *d) {
    const claims *all = context;
    double missing = 0;
    for (const claim *c = all->of; c < all->of + all->count; c++) {
        storage *s = c->storage;
        LOCKED(&s->lock);
        const bool is_there =
            d && (d->info.is_host ? s->host_is_current : current_replica(s, d) != NULL);
        if (s->is_foreign && !is_at_home(s, d))
            missing += (double)bytes_of(s) * (c->keeps_elements + c->is_written);
        else if (c->keeps_elements && !is_there && !s->is_all_zero)
            missing += (double)bytes_of(s) / (double)(1 + s->reads);
    }
    return missing;
}

bool could_fit(const claims *all, const device *d) {
    int64_t total = 0;
    for (const claim *c = all->of; c < all->of + all->count; c++)
        total += is_at_home(c->storage, d) ? 0 : pool_rounded(bytes_of(c->storage));
    return !d->info.is_host && total <= device_capacity(d);
}

double missing_bytes_if_fitting(const void *context, const device *d) {
    return !d || d->info.is_host || could_fit(context, d) ? missing_bytes(context, d) : INFINITY;
}

void change_users(const claims *all, device *d, int change) {
    for (const claim *c = all->of; c < all->of + all->count; c++)
        c->storage->users += change;
    if (!d->info.is_host)
        d->active_calls += change;
}

bmx_status place_claim(claim *c, queue *q) {
    const intent use = !c->is_written      ? WILL_READ
                       : c->keeps_elements ? WILL_UPDATE
                                           : WILL_OVERWRITE;
    LOCKED(&c->storage->lock);
    return blame(c->name, place(c->storage, q, use, &c->where));
}

bmx_status place_all(claims *all, queue *q) {
    for (claim *c = all->of; c < all->of + all->count; c++)
        TRY(place_claim(c, q));
    return BMX_OK;
}

/* Evicting an output's old replica would download it on top of the results. So it is held, or if
 * `d` may need its room, is downloaded first. */
bmx_status hold_on_host(claims *all, const device *d) {
    for (claim *c = all->of; c < all->of + all->count; c++) {
        LOCKED(&c->storage->lock);
        c->keeps_elements |= current_replica(c->storage, d) != NULL;
        c->storage->users += !c->keeps_elements;
    }
    return place_all(all, NULL);
}

void release_on_host(const claims *all) {
    for (const claim *c = all->of; c < all->of + all->count; c++)
        c->storage->users -= !c->keeps_elements;
}

bmx_status note_outcome(const claims *all, queue *q, bmx_status status) {
    bmx_status updated = BMX_OK;
    for (const claim *c = all->of; c < all->of + all->count; c++) {
        storage *s = c->storage;
        LOCKED(&s->lock);
        if (status == BMX_OK || !c->is_written) {
            note_use(s, q, c->is_written);
        } else {
            note_ruin(s, q);
            if (!s->host_is_current && !current_replica(s, NULL))
                set_error(status, "%s; %s has lost its only copy", bmx_error(), c->name);
        }
        if (status == BMX_OK && updated == BMX_OK && (updated = update_foreign(s)) != BMX_OK)
            set_error(updated, "%s; the results did not reach %s's device memory", bmx_error(),
                      c->name);
    }
    return status == BMX_OK ? updated : status;
}
