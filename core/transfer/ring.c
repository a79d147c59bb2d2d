#include "transfer/ring.h"

#include "base/counters.h"

#define LARGEST_CHUNK (2 * MIB)
#define SMALLEST_CHUNK (512 * KIB)
#define USUAL_RING (32 * MIB)

enum { ALIGNMENT = 256, TRIANGLE_STRIPS = 16 };

static chunk *chunk_at(ring *r, int64_t number) {
    return &r->chunks[number % CHUNKS];
}

static void free_memory(ring *r) {
    device *d = r->memory ? r->queue->device : NULL;
    if (d && !device_is_lost(d))
        d->backend->transfers->release_pinned(d->handle, r->handle, r->memory);
    count(BMX_PINNED_BYTES, -r->capacity);
    r->memory = NULL;
    r->capacity = 0;
}

void ring_free(ring *r) {
    free_memory(r);
    for (chunk *c = r->chunks; c < r->chunks + CHUNKS; c++) {
        if (c->event && !device_is_lost(r->queue->device))
            r->queue->device->backend->queues.free_event(c->event);
        c->event = NULL;
    }
}

bmx_status ring_prepare(ring *r, queue *q, int64_t bytes, int64_t guarded_bytes) {
    device *d = q->device;
    r->queue = q;
    r->chunk_bytes = max(SMALLEST_CHUNK, min(LARGEST_CHUNK, bytes / 16));
    int64_t wanted = 2 * MIB;
    while (wanted < min(bytes, USUAL_RING))
        wanted *= 2;
    /* Beyond a guarded group: room for its padding, and for the next one to start. */
    if (guarded_bytes > wanted / 2)
        wanted = min(round_up(2 * guarded_bytes, 8 * MIB), LARGEST_GROUP_BYTES + 16 * MIB);
    if (wanted <= r->capacity)
        return BMX_OK;
    double idle_since = 0;
    for (bool progressed; r->retired < r->cut; help_or_pause(&idle_since, false))
        TRY(ring_advance(r, &progressed));
    free_memory(r);
    void *memory;
    TRY(device_status(
        d, d->backend->transfers->allocate_pinned(d->handle, (size_t)wanted, &r->handle, &memory)));
    r->memory = memory;
    r->capacity = wanted;
    r->taken = r->freed = 0;
    count(BMX_ALLOCATIONS, 1);
    count(BMX_PINNED_BYTES, wanted);
    return BMX_OK;
}

static void change_both(move *m, bmx_operand (*change)(bmx_operand)) {
    m->host = change(m->host);
    m->device = change(m->device);
}

static bmx_operand cols_reversed(bmx_operand a) {
    return transposed(rows_reversed(transposed(a)));
}

static bool can_bypass(const ring *r, const move *m) {
    const device *d = r->queue->device;
    const bmx_operand *host = &m->host;
    if (!m->may_bypass || m->is_guarded || !d->backend->transfers->is_pinned ||
        host->packing != BMX_DENSE || !is_full(host) || host->row_stride != 1 ||
        m->device.row_stride != 1 || (host->cols > 1 && host->col_stride < host->rows) ||
        host->rows * host->cols * size_of(host->type) < 64 * KIB)
        return false;
    const char *first = host_address(host, 0, 0),
               *end = host_address(host, host->rows, host->cols - 1);
    return d->backend->transfers->is_pinned(d->handle, first, (size_t)(end - first));
}

void ring_put(ring *r, const move *given) {
    move *m = &r->current;
    *m = *given;
    /* Go through the device's memory forwards, a column at a time. */
    if (runs_by_rows(&m->device))
        change_both(m, transposed);
    if (m->device.row_stride < 0)
        change_both(m, rows_reversed);
    if (m->device.col_stride < 0 && m->device.packing == BMX_DENSE)
        change_both(m, cols_reversed);
    if (m->device.row_stride == 0 || m->device.rows == 1) {
        m->host.rows = m->device.rows = 1;
        m->device.row_stride = 1;
    }
    r->has_current = true;
    r->is_bypassing = can_bypass(r, m);
    r->col = max(0, -m->host.kl);
    r->end_col = min(m->host.cols, m->host.rows + m->host.ku);
    r->row = first_row(&m->host, r->col);
}

/* The rectangle of the current move that its next chunk covers. */
typedef struct {
    int64_t row, col, rows, cols;
} window;

static window next_window(const ring *r) {
    const bmx_operand *host = &r->current.host, *device = &r->current.device;
    const int64_t size = size_of(host->type);
    const int64_t room = (r->is_bypassing ? 16 : 1) * r->chunk_bytes / size;
    const int64_t height = is_band(device) ? device->col_stride + 1 : host->rows;
    window w = {r->row, r->col, 0, 1};
    if (!is_band(device) && (height > room || device->row_stride != 1)) {
        w.rows = min(room, end_row(host, w.col) - w.row);
        return w;
    }
    w.cols = max(1, min(room / height, r->end_col - w.col));
    /* Narrow strips hug a triangle. */
    if (!is_full(host) && !is_band(device))
        w.cols = min(w.cols, max(host->cols / TRIANGLE_STRIPS, 32 * KIB / size / height + 1));
    w.rows = end_row(host, w.col + w.cols - 1) - w.row;
    return w;
}

/* Fills in the chunk's region, and gives the window's layout in the ring. */
static bmx_operand lay_out(const ring *r, window w, bmx_region *region) {
    const bmx_operand part = block_of(r->current.device, w.row, w.col, w.rows, w.cols);
    const size_t size = (size_t)size_of(part.type);
    bmx_operand staged = dense_operand(NULL, part.type, w.rows, w.cols, w.rows);
    staged.kl = part.kl;
    staged.ku = part.ku;
    *region = (bmx_region){.buffer = part.buffer, .offset = (size_t)part.offset * size};
    if (is_band(&part)) {
        staged = banded(staged, part.kl, part.ku, part.col_stride + 1);
        region->offset = (size_t)(part.offset - part.ku) * size;
        region->width = region->pitch = (size_t)((part.col_stride + 1) * w.cols) * size;
        region->count = 1;
    } else if (part.row_stride != 1) {
        region->width = size;
        region->count = (size_t)w.rows;
        region->pitch = (size_t)part.row_stride * size;
    } else {
        region->width = (size_t)w.rows * size;
        region->count = (size_t)w.cols;
        region->pitch = w.cols > 1 ? (size_t)part.col_stride * size : region->width;
    }
    region->host_pitch = region->width;
    return staged;
}

/* NULL while the ring is too full. */
static char *take_from_ring(ring *r, int64_t bytes) {
    if (r->retired == r->cut)
        r->taken = r->freed = 0;
    int64_t start = r->taken;
    if (start % r->capacity + bytes > r->capacity)
        start = round_up(start, r->capacity);
    if (start + bytes - r->freed > r->capacity)
        return NULL;
    r->taken = start + round_up(bytes, ALIGNMENT);
    return r->memory + start % r->capacity;
}

static void advance(ring *r, window w) {
    const bmx_operand *host = &r->current.host;
    r->row = w.row + w.rows;
    if (r->row < end_row(host, w.col + w.cols - 1))
        return;
    r->col += w.cols;
    r->row = first_row(host, r->col);
    r->has_current = r->col < r->end_col;
}

static bool cut_chunk(ring *r) {
    if (!r->has_current || r->cut - r->retired == CHUNKS)
        return false;
    chunk *c = chunk_at(r, r->cut);
    const window w = next_window(r);
    const bmx_operand host = block_of(r->current.host, w.row, w.col, w.rows, w.cols);
    bmx_operand staged = lay_out(r, w, &c->region);
    c->is_staged = !r->is_bypassing;
    if (c->is_staged) {
        c->host = staged.buffer = take_from_ring(r, (int64_t)(c->region.width * c->region.count));
        if (!c->host)
            return false;
    } else {
        c->host = host_address(&host, 0, 0);
        c->region.host_pitch = (size_t)(max(host.col_stride, w.rows) * size_of(host.type));
    }
    advance(r, w);
    c->ring_end = r->taken;
    c->ends_move = !r->has_current;
    c->may_unload = !r->current.is_guarded || (c->ends_move && !r->current.is_held);
    c->copy.to = r->is_up ? staged : host;
    c->copy.from = r->is_up ? host : staged;
    if (r->is_up && c->is_staged)
        post_copy(&c->copy);
    r->cut++;
    return true;
}

static bmx_status send_chunk(ring *r, chunk *c) {
    const device *d = r->queue->device;
    bmx_queue *handle = r->queue->handle;
    c->queue = r->queue;
    if (!c->event)
        TRY(d->backend->queues.new_event(d->handle, false, &c->event));
    TRY(r->is_up ? d->backend->transfers->upload(handle, c->host, &c->region)
                 : d->backend->transfers->download(handle, &c->region, c->host));
    count(r->is_up ? BMX_BYTES_UPLOADED : BMX_BYTES_DOWNLOADED,
          (int64_t)(c->region.width * c->region.count));
    return d->backend->queues.mark(handle, c->event);
}

static void note_arrival(ring *r) {
    if (!chunk_at(r, r->arrived++)->may_unload)
        return;
    for (; r->unloaded < r->arrived; r->unloaded++)
        if (!r->is_up && chunk_at(r, r->unloaded)->is_staged)
            post_copy(&chunk_at(r, r->unloaded)->copy);
}

static void retire_chunks(ring *r) {
    for (; r->retired < r->unloaded && job_is_done(&chunk_at(r, r->retired)->copy.job);
         r->retired++) {
        r->freed = chunk_at(r, r->retired)->ring_end;
        r->moves_delivered += chunk_at(r, r->retired)->ends_move;
    }
}

static bmx_status turn(ring *r) {
    bool reached = true;
    while (reached && r->arrived < r->sent) {
        TRY(r->queue->device->backend->queues.reached(chunk_at(r, r->arrived)->event, &reached));
        if (reached)
            note_arrival(r);
    }
    retire_chunks(r);
    while (cut_chunk(r))
        continue;
    for (; r->sent < r->cut && job_is_done(&chunk_at(r, r->sent)->copy.job); r->sent++)
        TRY(send_chunk(r, chunk_at(r, r->sent)));
    return BMX_OK;
}

bmx_status ring_advance(ring *r, bool *progressed) {
    const int64_t before = r->cut + r->sent + r->arrived + r->retired;
    const bmx_status status = device_status(r->queue->device, turn(r));
    if (r->cut + r->sent + r->arrived + r->retired != before)
        *progressed = true;
    return status;
}

static void finish_copies_on(const queue *q) {
    if (q && !device_is_lost(q->device))
        q->device->backend->queues.finish(q->handle);
}

void ring_clear(ring *r) {
    double idle_since = 0;
    finish_copies_on(r->queue);
    /* An upload returns once it is sent, so those of earlier calls may still wait on other queues.
     */
    for (int64_t number = r->arrived; number < r->sent; number++)
        if (chunk_at(r, number)->queue != r->queue)
            finish_copies_on(chunk_at(r, number)->queue);
    for (int64_t number = r->retired; number < r->cut; number++)
        while (!job_is_done(&chunk_at(r, number)->copy.job))
            help_or_pause(&idle_since, false);
    retire_chunks(r);
    r->sent = r->arrived = r->unloaded = r->retired = r->cut;
    r->has_current = false;
}
