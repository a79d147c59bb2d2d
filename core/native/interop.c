/* The program's own queues and device memory. */
#include "mat/residency.h"
#include "native/context.h"

#include <blasmux/interop.h>

static bmx_status adopt_queue(bmx_ctx *ctx, void *handle) {
    candidate *c = ctx->selection.candidates;
    device *d;
    queue *q;
    REFUSE_IF(ctx->selection.count != 1, "backend must be one name, that of the queue's backend");
    TRY(candidate_find(&ctx->selection, c));
    if (device_is_lost(c->device))
        return device_open(c->device);
    TRY(device_of_queue(c->device, handle, &d));
    REFUSE_IF(c->qualifier && d->index != c->device->index, "queue belongs to %s, not to %s",
              d->label, c->device->label);
    c->device = d;
    TRY(context_queue(ctx, d, &q));
    return queue_adopt(q, handle);
}

bmx_status bmx_open_queue(const char *backend, void *handle, bmx_ctx **ctx) {
    return blame(__func__, open_context(backend, adopt_queue, handle, ctx));
}

static bmx_status device_queue(bmx_ctx *ctx, queue **found) {
    candidate *only = NULL;
    int count = 0;
    REFUSE_IF(!ctx, "ctx is NULL");
    for (candidate *c = ctx->selection.candidates;
         c < ctx->selection.candidates + ctx->selection.count; c++)
        if (!is_host_candidate(c) && candidate_find(&ctx->selection, c) == BMX_OK) {
            only = c;
            count++;
        }
    REFUSE_IF(count != 1, "ctx has %d working backends beside the CPU, but must have one", count);
    TRY(candidate_open(&ctx->selection, only));
    REFUSE_IF(!only->device->backend->interop, "%s has no queues or memory to share",
              only->backend);
    return context_queue(ctx, only->device, found);
}

static bmx_status get_queue(bmx_ctx *ctx, void **handle) {
    queue *q;
    REFUSE_IF(!handle, "queue is NULL");
    TRY(device_queue(ctx, &q));
    *handle = q->device->backend->interop->handle_of(q->handle);
    return BMX_OK;
}

bmx_status bmx_device_queue(bmx_ctx *ctx, void **handle) {
    return blame(__func__, get_queue(ctx, handle));
}

static bmx_status attach_memory(bmx_ctx *ctx, storage *s, location memory) {
    queue *q;
    TRY(device_queue(ctx, &q));
    const device *d = q->device;
    REFUSE_IF(memory.offset < 0 || memory.offset > BMX_WHOLE / 16,
              "offset is %ld, which is out of range", memory.offset);
    if (s->elements == 0)
        return BMX_OK;
    TRY(blame(d->label, d->backend->interop->check_buffer(
                            d->handle, memory.buffer, s->whole.element_size, (size_t)memory.offset,
                            (size_t)s->elements, &s->is_read_only)));
    LOCKED(&s->lock);
    return make_foreign(s, q, memory);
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

static bmx_status lend(bmx_ctx *ctx, bmx_mat mat, bmx_access access, void **memory,
                       int64_t *offset) {
    storage *s;
    bmx_operand view;
    location where = {NULL, 0};
    queue *q;
    REFUSE_IF(!memory || !offset, "%s is NULL", memory ? "offset" : "memory");
    TRY(device_queue(ctx, &q));
    TRY(resolve_loan(mat, access, &s, &view));
    *memory = NULL;
    LOCKED(&s->lock);
    REFUSE_IF(s->is_foreign && s->borrower != q, "mat wraps device memory through another context");
    /* Only one queue at a time can borrow. */
    if (s->borrower != q)
        note_outside_work(s, WILL_UPDATE);
    TRY(place(s, q, access & BMX_WRITE ? WILL_UPDATE : WILL_READ, &where));
    lend_replica(s, q, access & BMX_WRITE);
    *memory = where.buffer;
    *offset = where.offset + view.offset;
    return BMX_OK;
}

bmx_status bmx_device_memory(bmx_ctx *ctx, bmx_mat mat, bmx_access access, void **memory,
                             int64_t *offset) {
    return blame(__func__, lend(ctx, mat, access, memory, offset));
}
