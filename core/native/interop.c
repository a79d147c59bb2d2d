/* The program's own queues and device memory. */
#include "mat/residency.h"
#include "native/context.h"

#include <blasmux/interop.h>

static bmx_status adopt_queue(bmx_ctx *ctx, void *queue) {
    candidate *c = ctx->selection.candidates;
    device *d;
    lane *l;
    if (ctx->selection.count != 1)
        return fail(BMX_ERR_ARGUMENT, "backend must be one name, that of the queue's backend");
    TRY(candidate_find(&ctx->selection, c));
    if (device_is_lost(c->device))
        return device_open(c->device);
    TRY(device_of_queue(c->device, queue, &d));
    if (c->qualifier && d->index != c->device->index)
        return fail(BMX_ERR_ARGUMENT, "queue belongs to %s, not to %s", d->label, c->device->label);
    c->device = d;
    TRY(context_lane(ctx, d, &l));
    return lane_adopt(l, queue);
}

bmx_status bmx_open_queue(const char *backend, void *queue, bmx_ctx **ctx) {
    return blame(__func__, open_context(backend, adopt_queue, queue, ctx));
}

static bmx_status device_lane(bmx_ctx *ctx, lane **found) {
    candidate *only = NULL;
    int count = 0;
    if (!ctx)
        return fail(BMX_ERR_ARGUMENT, "ctx is NULL");
    for (candidate *c = ctx->selection.candidates;
         c < ctx->selection.candidates + ctx->selection.count; c++)
        if (!is_host_candidate(c) && candidate_find(&ctx->selection, c) == BMX_OK) {
            only = c;
            count++;
        }
    if (count != 1)
        return fail(BMX_ERR_ARGUMENT,
                    "ctx has %d working backends beside the CPU, but must have one", count);
    TRY(candidate_open(&ctx->selection, only));
    if (!only->device->backend->interop)
        return fail(BMX_ERR_ARGUMENT, "%s has no queues or memory to share", only->backend);
    return context_lane(ctx, only->device, found);
}

static bmx_status get_queue(bmx_ctx *ctx, void **queue) {
    lane *l;
    if (!queue)
        return fail(BMX_ERR_ARGUMENT, "queue is NULL");
    TRY(device_lane(ctx, &l));
    *queue = l->device->backend->interop->handle_of(l->queue);
    return BMX_OK;
}

bmx_status bmx_device_queue(bmx_ctx *ctx, void **queue) {
    return blame(__func__, get_queue(ctx, queue));
}

static bmx_status attach_memory(bmx_ctx *ctx, storage *s, location memory) {
    lane *l;
    TRY(device_lane(ctx, &l));
    const device *d = l->device;
    if (memory.offset < 0 || memory.offset > BMX_WHOLE / 16)
        return fail(BMX_ERR_ARGUMENT, "offset is %lld, which is out of range",
                    (long long)memory.offset);
    if (s->elements == 0)
        return BMX_OK;
    TRY(blame(d->label, d->backend->interop->check_buffer(
                            d->handle, memory.buffer, s->whole.element_size, (size_t)memory.offset,
                            (size_t)s->elements, &s->is_read_only)));
    pthread_mutex_lock(&s->lock);
    const bmx_status status = make_foreign(s, l, memory);
    pthread_mutex_unlock(&s->lock);
    return status;
}

bmx_status bmx_wrap_device(bmx_ctx *ctx, bmx_type type, bmx_layout layout, int64_t rows,
                           int64_t cols, void *memory, int64_t offset, int64_t ld, bmx_mat *mat) {
    TRY(blame(__func__, make_mat(type, layout, rows, cols, memory, ld, FOREIGN, mat)));
    const bmx_status status =
        attach_memory(ctx, storage_find(mat->storage), (location){memory, offset});
    if (status != BMX_OK) {
        bmx_free(*mat);
        *mat = (bmx_mat){0};
    }
    return blame(__func__, status);
}

static bmx_status lend_alone(storage *s, lane *l, bool for_writing, location *where) {
    if (s->is_foreign && s->borrower != l)
        return fail(BMX_ERR_ARGUMENT, "mat wraps device memory through another context");
    /* Only one queue at a time can borrow. */
    if (s->borrower != l)
        note_outside_work(s, WILL_UPDATE);
    TRY(place(s, l, for_writing ? WILL_UPDATE : WILL_READ, where));
    lend_replica(s, l, for_writing);
    return BMX_OK;
}

static bmx_status lend(bmx_ctx *ctx, bmx_mat mat, bmx_access access, void **memory,
                       int64_t *offset) {
    storage *s;
    bmx_operand view;
    location where = {NULL, 0};
    lane *l;
    if (!memory || !offset)
        return fail(BMX_ERR_ARGUMENT, "%s is NULL", memory ? "offset" : "memory");
    TRY(device_lane(ctx, &l));
    TRY(resolve_loan(mat, access, &s, &view));
    pthread_mutex_lock(&s->lock);
    const bmx_status status = lend_alone(s, l, access & BMX_WRITE, &where);
    pthread_mutex_unlock(&s->lock);
    *memory = status == BMX_OK ? where.buffer : NULL;
    *offset = where.offset + view.offset;
    return status;
}

bmx_status bmx_device_memory(bmx_ctx *ctx, bmx_mat mat, bmx_access access, void **memory,
                             int64_t *offset) {
    return blame(__func__, lend(ctx, mat, access, memory, offset));
}
