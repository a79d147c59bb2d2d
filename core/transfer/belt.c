#include "transfer/belt.h"

#include "base/counters.h"

#define LARGEST_CHUNK (2 * MIB)
#define SMALLEST_CHUNK (512 * KIB)
#define USUAL_RING (32 * MIB)

enum { ALIGNMENT = 256, TRIANGLE_STRIPS = 16 };

static chunk *chunk_at(belt *b, int64_t number) {
    return &b->chunks[number % CHUNKS];
}

static void free_ring(belt *b) {
    device *d = b->ring ? b->lane->device : NULL;
    if (d && !device_is_lost(d))
        d->backend->transfers->release_pinned(d->handle, b->ring_handle, b->ring);
    count(BMX_PINNED_BYTES, -b->ring_bytes);
    b->ring = NULL;
    b->ring_bytes = 0;
}

void belt_dismantle(belt *b) {
    free_ring(b);
    for (chunk *c = b->chunks; c < b->chunks + CHUNKS; c++) {
        if (c->event && !device_is_lost(b->lane->device))
            b->lane->device->backend->queues.free_event(c->event);
        c->event = NULL;
    }
}

bmx_status belt_prepare(belt *b, lane *l, int64_t bytes, int64_t guarded_bytes) {
    device *d = l->device;
    b->lane = l;
    b->chunk_bytes = most(SMALLEST_CHUNK, least(LARGEST_CHUNK, bytes / 16));
    int64_t wanted = 2 * MIB;
    while (wanted < least(bytes, USUAL_RING))
        wanted *= 2;
    /* Beyond a guarded group: room for its padding, and for the next one to start. */
    if (guarded_bytes > wanted / 2)
        wanted = least(round_up(2 * guarded_bytes, 8 * MIB), LARGEST_GROUP_BYTES + 16 * MIB);
    if (wanted <= b->ring_bytes)
        return BMX_OK;
    double idle_since = 0;
    for (bool progressed; b->retired < b->cut; help_or_pause(&idle_since, false))
        TRY(belt_turn(b, &progressed));
    free_ring(b);
    void *ring;
    TRY(device_status(d, d->backend->transfers->allocate_pinned(d->handle, (size_t)wanted,
                                                                &b->ring_handle, &ring)));
    b->ring = ring;
    b->ring_bytes = wanted;
    b->ring_taken = b->ring_freed = 0;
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

static bool can_bypass(const belt *b, const move *m) {
    const device *d = b->lane->device;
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

void belt_put(belt *b, const move *given) {
    move *m = &b->current;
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
    b->has_current = true;
    b->is_bypassing = can_bypass(b, m);
    b->col = most(0, -m->host.kl);
    b->end_col = least(m->host.cols, m->host.rows + m->host.ku);
    b->row = first_row(&m->host, b->col);
}

/* The rectangle of the current move that its next chunk covers. */
typedef struct {
    int64_t row, col, rows, cols;
} window;

static window next_window(const belt *b) {
    const bmx_operand *host = &b->current.host, *device = &b->current.device;
    const int64_t size = size_of(host->type);
    const int64_t room = (b->is_bypassing ? 16 : 1) * b->chunk_bytes / size;
    const int64_t height = is_band(device) ? device->col_stride + 1 : host->rows;
    window w = {b->row, b->col, 0, 1};
    if (!is_band(device) && (height > room || device->row_stride != 1)) {
        w.rows = least(room, end_row(host, w.col) - w.row);
        return w;
    }
    w.cols = most(1, least(room / height, b->end_col - w.col));
    /* Narrow strips hug a triangle. */
    if (!is_full(host) && !is_band(device))
        w.cols = least(w.cols, most(host->cols / TRIANGLE_STRIPS, 32 * KIB / size / height + 1));
    w.rows = end_row(host, w.col + w.cols - 1) - w.row;
    return w;
}

/* Fills in the chunk's region, and gives the window's layout in the ring. */
static bmx_operand lay_out(const belt *b, window w, bmx_region *region) {
    const bmx_operand part = block_of(b->current.device, w.row, w.col, w.rows, w.cols);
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
static char *take_from_ring(belt *b, int64_t bytes) {
    if (b->retired == b->cut)
        b->ring_taken = b->ring_freed = 0;
    int64_t start = b->ring_taken;
    if (start % b->ring_bytes + bytes > b->ring_bytes)
        start = round_up(start, b->ring_bytes);
    if (start + bytes - b->ring_freed > b->ring_bytes)
        return NULL;
    b->ring_taken = start + round_up(bytes, ALIGNMENT);
    return b->ring + start % b->ring_bytes;
}

static void advance(belt *b, window w) {
    const bmx_operand *host = &b->current.host;
    b->row = w.row + w.rows;
    if (b->row < end_row(host, w.col + w.cols - 1))
        return;
    b->col += w.cols;
    b->row = first_row(host, b->col);
    b->has_current = b->col < b->end_col;
}

static bool cut_chunk(belt *b) {
    if (!b->has_current || b->cut - b->retired == CHUNKS)
        return false;
    chunk *c = chunk_at(b, b->cut);
    const window w = next_window(b);
    const bmx_operand host = block_of(b->current.host, w.row, w.col, w.rows, w.cols);
    bmx_operand staged = lay_out(b, w, &c->region);
    c->is_staged = !b->is_bypassing;
    if (c->is_staged) {
        c->host = staged.buffer = take_from_ring(b, (int64_t)(c->region.width * c->region.count));
        if (!c->host)
            return false;
    } else {
        c->host = host_address(&host, 0, 0);
        c->region.host_pitch = (size_t)(most(host.col_stride, w.rows) * size_of(host.type));
    }
    advance(b, w);
    c->ring_end = b->ring_taken;
    c->ends_move = !b->has_current;
    c->may_unload = !b->current.is_guarded || (c->ends_move && !b->current.is_held);
    c->copy.to = b->is_up ? staged : host;
    c->copy.from = b->is_up ? host : staged;
    if (b->is_up && c->is_staged)
        post_copy(&c->copy);
    b->cut++;
    return true;
}

static bmx_status send_chunk(belt *b, chunk *c) {
    const device *d = b->lane->device;
    bmx_queue *queue = b->lane->queue;
    if (!c->event)
        TRY(d->backend->queues.new_event(d->handle, false, &c->event));
    TRY(b->is_up ? d->backend->transfers->upload(queue, c->host, &c->region)
                 : d->backend->transfers->download(queue, &c->region, c->host));
    count(b->is_up ? BMX_BYTES_UPLOADED : BMX_BYTES_DOWNLOADED,
          (int64_t)(c->region.width * c->region.count));
    return d->backend->queues.mark(queue, c->event);
}

static void note_arrival(belt *b) {
    if (!chunk_at(b, b->arrived++)->may_unload)
        return;
    for (; b->unloaded < b->arrived; b->unloaded++)
        if (!b->is_up && chunk_at(b, b->unloaded)->is_staged)
            post_copy(&chunk_at(b, b->unloaded)->copy);
}

static void retire_chunks(belt *b) {
    for (; b->retired < b->unloaded && job_is_done(&chunk_at(b, b->retired)->copy.job);
         b->retired++) {
        b->ring_freed = chunk_at(b, b->retired)->ring_end;
        b->moves_delivered += chunk_at(b, b->retired)->ends_move;
    }
}

static bmx_status turn(belt *b) {
    bool reached = true;
    while (reached && b->arrived < b->sent) {
        TRY(b->lane->device->backend->queues.reached(chunk_at(b, b->arrived)->event, &reached));
        if (reached)
            note_arrival(b);
    }
    retire_chunks(b);
    while (cut_chunk(b))
        continue;
    for (; b->sent < b->cut && job_is_done(&chunk_at(b, b->sent)->copy.job); b->sent++)
        TRY(send_chunk(b, chunk_at(b, b->sent)));
    return BMX_OK;
}

bmx_status belt_turn(belt *b, bool *progressed) {
    const int64_t before = b->cut + b->sent + b->arrived + b->retired;
    const bmx_status status = device_status(b->lane->device, turn(b));
    if (b->cut + b->sent + b->arrived + b->retired != before)
        *progressed = true;
    return status;
}

void belt_clear(belt *b) {
    double idle_since = 0;
    if (b->lane && !device_is_lost(b->lane->device))
        b->lane->device->backend->queues.finish(b->lane->queue);
    for (int64_t number = b->retired; number < b->cut; number++)
        while (!job_is_done(&chunk_at(b, number)->copy.job))
            help_or_pause(&idle_since, false);
    retire_chunks(b);
    b->sent = b->arrived = b->unloaded = b->retired = b->cut;
    b->has_current = false;
}
