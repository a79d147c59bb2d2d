#include "mat/residency.h"

#include "mat/eviction.h"
#include "routine/host.h"
#include "transfer/staging.h"

#include <stdlib.h>

static replica *replica_on(storage *s, const device *d) {
    for (replica *r = s->replicas; r < s->replicas + s->replica_count; r++)
        if (r->block && r->device == d)
            return r;
    return NULL;
}

replica *current_replica(storage *s, const device *d) {
    for (replica *r = s->replicas; r < s->replicas + s->replica_count; r++)
        if (r->is_current && !device_is_lost(r->device) && (!d || r->device == d))
            return r;
    return NULL;
}

static void outdate_replicas(storage *s) {
    for (int at = 0; at < s->replica_count; at++)
        s->replicas[at].is_current = false;
}

static void drop_replica(replica *r) {
    leave_heap(r);
    pool_give(r->device, r->block);
    r->block = NULL;
    r->is_current = false;
}

void drop_replicas(storage *s) {
    if (s->is_foreign) {
        free(s->replicas[0].block);
        s->replicas[0].block = NULL;
        queue_release(s->borrower);
    }
    for (; s->replica_count > 0; s->replica_count--)
        drop_replica(&s->replicas[s->replica_count - 1]);
}

static move move_of(const replica *r, bmx_operand view, bmx_operand host) {
    view.buffer = r->block->buffer;
    view.offset += r->offset;
    return (move){.host = host, .device = view};
}

static bmx_status send_view(replica *r, queue *q, const bmx_operand *view) {
    const move m = move_of(r, *view, *view);
    TRY(order_write(q, &r->block->use));
    const bmx_status status = is_empty(view) ? BMX_OK : upload(q, &m, 1);
    note_write(q, &r->block->use);
    return status;
}

static bmx_status send_patch(const storage *s, replica *r) {
    const bmx_operand *patch = &s->patch;
    queue *q;
    if (s->is_foreign && r == s->replicas)
        return send_view(r, s->borrower, patch);
    TRY(queue_take(r->device, &q));
    bmx_status status = send_view(r, q, patch);
    if (status == BMX_OK)
        status = queue_finish(q);
    queue_give(q);
    return status;
}

bmx_status pass_on_patch(storage *s) {
    if (!s->patch.type)
        return BMX_OK;
    for (replica *r = s->replicas; r < s->replicas + s->replica_count; r++) {
        if (!r->is_current || device_is_lost(r->device))
            continue;
        const bmx_status status = send_patch(s, r);
        if (status != BMX_OK && !s->host_is_current)
            return status;
        r->is_current = status == BMX_OK;
    }
    s->patch.type = 0;
    lower_keys(s);
    return BMX_OK;
}

static bmx_status report_loss(const storage *s) {
    const char *cause = "a call that was writing it failed";
    for (const replica *r = s->replicas; r < s->replicas + s->replica_count; r++)
        if (r->is_current && r->device->lost_because)
            cause = r->device->lost_because;
    return fail(BMX_ERR_DATA_LOST, "the only copy of a %ld x %ld Mat is gone: %s", s->whole.rows,
                s->whole.cols, cause);
}

bmx_status fetch_view(storage *s, const bmx_operand *view, const bmx_operand *to) {
    TRY(pass_on_patch(s));
    if (is_empty(view) || (s->host_is_current && to == view))
        return BMX_OK;
    if (s->host_is_current) {
        copy_stored(to, view);
        return BMX_OK;
    }
    replica *r = current_replica(s, NULL);
    if (!r)
        return report_loss(s);
    queue *q;
    TRY(queue_take(r->device, &q));
    const move m = move_of(r, *view, *to);
    bmx_status status = order_read(q, &r->block->use);
    if (status == BMX_OK)
        status = download(q, &m, 1);
    queue_give(q);
    if (status == BMX_OK && to == view && covers_storage(s, view))
        s->host_is_current = true;
    return status == BMX_ERR_DEVICE_LOST ? fetch_view(s, view, to) : status;
}

bmx_status bring_to_host(storage *s) {
    if (s->host_is_current && !s->patch.type)
        return BMX_OK;
    const bmx_operand whole = view_of(&s->whole, s->host);
    return fetch_view(s, &whole, &whole);
}

static bool evict(device *d) {
    replica *r = staging_is_held() ? NULL : lock_victim(d);
    if (!r)
        return false;
    storage *s = r->owner;
    const bool is_saved = !r->is_current || s->host_is_current || bring_to_host(s) == BMX_OK;
    if (is_saved)
        drop_replica(r);
    pthread_mutex_unlock(&s->lock);
    return is_saved;
}

static bmx_status add_replica(storage *s, queue *q, replica **added) {
    replica *r = s->replicas;
    while (r < s->replicas + s->replica_count && r->block)
        r++;
    if (r == s->replicas + MAX_REPLICAS)
        return fail(BMX_ERR_OUT_OF_MEMORY, "a Mat may be on at most %d devices", MAX_REPLICAS);
    block *taken;
    pool_set_evictor(evict);
    TRY(pool_take(q, s->elements * s->whole.element_size, &taken));
    *r = (replica){.device = q->device, .block = taken, .owner = s};
    s->replica_count += r == s->replicas + s->replica_count;
    if (!enter_heap(r)) {
        drop_replica(r);
        return no_host_memory();
    }
    *added = r;
    return BMX_OK;
}

static bmx_status fill_replica(storage *s, replica *r, queue *q) {
    if (s->is_all_zero) {
        const size_t bytes = (size_t)round_up(max(1, s->elements * s->whole.element_size), 4);
        TRY(order_write(q, &r->block->use));
        TRY(device_status(q->device,
                          q->device->backend->transfers->zero(q->handle, r->block->buffer, bytes)));
        note_write(q, &r->block->use);
    } else {
        const bmx_operand whole = view_of(&s->whole, s->host);
        TRY(bring_to_host(s));
        TRY(send_view(r, q, &whole));
    }
    r->is_current = true;
    return BMX_OK;
}

bmx_status place(storage *s, queue *q, intent use, location *where) {
    note_outside_work(s, use);
    if (use == WILL_OVERWRITE && s->host_is_current && s->patch.type)
        outdate_replicas(s);
    TRY(pass_on_patch(s));
    if (!q || q->device->info.is_host) {
        *where = (location){s->host, 0};
        return use == WILL_OVERWRITE ? BMX_OK : bring_to_host(s);
    }
    replica *r = replica_on(s, q->device);
    if (!r)
        TRY(add_replica(s, q, &r));
    if (!r->is_current && use != WILL_OVERWRITE)
        TRY(fill_replica(s, r, q));
    touch_replica(r);
    *where = (location){r->block->buffer, r->offset};
    return (use == WILL_READ ? order_read : order_write)(q, &r->block->use);
}

void note_use(storage *s, queue *q, bool was_written) {
    replica *r = q ? replica_on(s, q->device) : NULL;
    s->reads = was_written ? 0 : s->reads + 1;
    if (r)
        (was_written ? note_write : note_read)(q, &r->block->use);
    if (!was_written)
        return;
    outdate_replicas(s);
    s->is_all_zero = false;
    s->host_is_current = !r;
    if (r)
        r->is_current = true;
    lower_keys(s);
}

void note_ruin(storage *s, queue *q) {
    replica *r = q ? replica_on(s, q->device) : NULL;
    if (r) {
        note_write(q, &r->block->use);
        r->is_current = false;
    } else {
        s->host_is_current = s->is_all_zero = false;
    }
    lower_keys(s);
}

void note_host_write(storage *s, const bmx_operand *view, bool is_loan) {
    s->is_all_zero = false;
    if (covers_storage(s, view) && !s->is_foreign) {
        s->patch.type = 0;
        note_use(s, NULL, true);
    } else if (current_replica(s, NULL) && !is_empty(view)) {
        s->patch = *view;
        s->is_patch_lent = is_loan;
    } else if (s->host_is_current) {
        outdate_replicas(s);
        lower_keys(s);
    }
}

bmx_status make_foreign(storage *s, queue *q, location memory) {
    block *foreign = calloc(1, sizeof *foreign);
    if (!foreign)
        return no_host_memory();
    foreign->buffer = memory.buffer;
    s->replicas[0] = (replica){q->device, foreign, memory.offset, .is_current = true};
    s->replica_count = 1;
    s->is_foreign = s->borrower_writes = true;
    s->host_is_current = false;
    s->borrower = queue_hold(q);
    return BMX_OK;
}

void lend_replica(storage *s, queue *q, bool for_writing) {
    note_use(s, q, for_writing);
    if (s->is_foreign || s->borrower == q)
        return;
    s->borrower = queue_hold(q);
    s->borrower_writes = for_writing;
}

void note_outside_work(storage *s, intent use) {
    if (!s->borrower)
        return;
    replica *r = replica_on(s, s->borrower->device);
    (s->borrower_writes ? note_write : note_read)(s->borrower, &r->block->use);
    if (s->is_foreign) {
        outdate_replicas(s);
        r->is_current = true;
        s->host_is_current = false;
    } else if (s->borrower_writes || use != WILL_READ) {
        queue_release(s->borrower);
        s->borrower = NULL;
    }
    lower_keys(s);
}

bmx_status update_foreign(storage *s) {
    replica *home = s->replicas;
    if (!s->is_foreign)
        return BMX_OK;
    TRY(pass_on_patch(s));
    if (!home->is_current && (s->host_is_current || current_replica(s, NULL))) {
        const bmx_operand whole = view_of(&s->whole, s->host);
        TRY(bring_to_host(s));
        TRY(send_view(home, s->borrower, &whole));
    }
    home->is_current = true;
    return order_write(s->borrower, &home->block->use);
}
