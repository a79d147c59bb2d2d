#include "device/pool.h"

#include "base/counters.h"
#include "base/numbers.h"
#include "guest/background.h"

#include <stdlib.h>
#include <unistd.h>

#define KEPT_BYTES (256 * MIB)

enum { SMALLEST_BLOCK = 512, CLASSES_PER_DOUBLING = 8 };
/* No size has this class. */
enum { PARKED = SIZE_CLASSES - 1 };

static bool (*_Atomic evictor)(device *d);

void pool_set_evictor(bool (*evict)(device *d)) {
    evictor = evict;
}

int64_t pool_rounded(int64_t bytes) {
    bytes = max(bytes, SMALLEST_BLOCK);
    const int64_t step = (INT64_C(1) << binary_log(bytes)) / CLASSES_PER_DOUBLING;
    return (bytes + step - 1) & -step;
}

static block **idle_list(device *d, int64_t bytes) {
    const int doubling = binary_log(bytes);
    const int64_t step = (INT64_C(1) << doubling) / CLASSES_PER_DOUBLING;
    return &d->idle_blocks[(int64_t)(doubling - 1) * CLASSES_PER_DOUBLING + bytes / step];
}

/* Refuses to go past the capacity. */
static bool change_held(device *d, int64_t change) {
    LOCKED(&d->lock);
    const bool fits = change <= device_capacity(d) - d->held_bytes;
    if (fits)
        d->held_bytes += change;
    return fits;
}

static void release_block(device *d, block *b) {
    if (!device_is_lost(d))
        d->backend->devices.release(d->handle, b->buffer);
    if (!d->info.is_host)
        count(BMX_DEVICE_BYTES, -b->bytes);
    change_held(d, -b->bytes);
    free(b);
}

static block *pop_idle(device *d, block **list) {
    LOCKED(&d->lock);
    block *b = *list;
    if (b) {
        *list = b->next;
        d->idle_bytes -= b->bytes;
    }
    return b;
}

static bool has_idle_blocks(device *d) {
    LOCKED(&d->lock);
    return d->idle_bytes > 0;
}

/* Every eviction comes through here, mostly with nothing idle. */
bool pool_empty(device *d) {
    bool released = false;
    for (int size = 0; size < SIZE_CLASSES && has_idle_blocks(d); size++)
        for (block *b; (b = pop_idle(d, &d->idle_blocks[size])); released = true)
            release_block(d, b);
    return released;
}

/* The largest first, since a small block saves as much time for less memory. */
static block *pop_stale(device *d) {
    LOCKED(&d->lock);
    for (int size = SIZE_CLASSES - 1; size >= 0 && d->idle_bytes > KEPT_BYTES; size--)
        for (block **link = &d->idle_blocks[size], *b; (b = *link); link = &b->next)
            if (b->idle_since < d->sweeps - 1) {
                *link = b->next;
                d->idle_bytes -= b->bytes;
                return b;
            }
    return NULL;
}

/* Counts a sweep, or ends the sweeping. */
static bool needs_sweep(device *d) {
    LOCKED(&d->lock);
    d->sweeps++;
    return d->is_swept = d->idle_bytes > KEPT_BYTES;
}

static void sweep(void *context) {
    device *d = context;
    device_check_descriptors(d);
    for (block *b; (b = pop_stale(d));)
        release_block(d, b);
}

static void *sweep_each_second(void *d) {
    do
        sleep(1);
    while (needs_sweep(d) && background_step(sweep, d));
    return NULL;
}

int64_t pool_available(device *d) {
    LOCKED(&d->lock);
    return device_capacity(d) - (d->held_bytes - d->idle_bytes);
}

static bmx_status allocate_block(device *d, int64_t bytes, block **made) {
    if (!change_held(d, bytes))
        return fail(BMX_ERR_OUT_OF_MEMORY, "%ld more bytes would pass the limit of %ld", bytes,
                    device_capacity(d));
    block *b = calloc(1, sizeof *b);
    const bmx_status status =
        b ? device_status(d, d->backend->devices.allocate(d->handle, (size_t)bytes, &b->buffer))
          : no_host_memory();
    if (status != BMX_OK) {
        change_held(d, -bytes);
        free(b);
        return status;
    }
    b->bytes = bytes;
    count(BMX_ALLOCATIONS, 1);
    if (!d->info.is_host)
        count(BMX_DEVICE_BYTES, bytes);
    *made = b;
    return BMX_OK;
}

static bmx_status find_block(device *d, int64_t bytes, block **found) {
    for (int attempt = 0;; attempt++) {
        *found = pop_idle(d, idle_list(d, bytes));
        const bmx_status status = *found ? BMX_OK : allocate_block(d, bytes, found);
        if (status != BMX_ERR_OUT_OF_MEMORY)
            return status;
        /* One more try is worth it even with nothing freed: others may have let go. */
        if (!pool_empty(d) && attempt > 0 && !(evictor && evictor(d)))
            return status;
    }
}

bmx_status pool_take(queue *q, int64_t bytes, block **taken) {
    device *d = q->device;
    block *b;
    const int64_t largest = min(d->info.largest_allocation, device_capacity(d));
    if (bytes > INT64_MAX / 4 || pool_rounded(bytes) > largest)
        return fail(BMX_ERR_OUT_OF_MEMORY, "%ld bytes are more than one allocation may have",
                    bytes);
    TRY(find_block(d, pool_rounded(bytes), &b));
    const bmx_status status = order_write(q, &b->use);
    if (status == BMX_OK)
        *taken = b;
    else
        pool_give(d, b);
    return status;
}

/* The device is locked. */
static int64_t parked_bytes(const device *d) {
    int64_t bytes = 0;
    for (const block *b = d->idle_blocks[PARKED]; b; b = b->next)
        bytes += b->bytes;
    return bytes;
}

/* Leave most of the memory to other programs. Parked blocks may take as much again. */
static int64_t max_idle(const device *d) {
    return d->info.is_host ? 256 * MIB : d->info.memory / 4 / d->sharers;
}

int64_t pool_parking_room(device *d) {
    LOCKED(&d->lock);
    return max_idle(d) - parked_bytes(d);
}

static void make_idle(device *d, block *b, block **list) {
    const bool is_lost = device_is_lost(d);
    pthread_mutex_lock(&d->lock);
    const int64_t alike =
        list == &d->idle_blocks[PARKED] ? parked_bytes(d) : d->idle_bytes - parked_bytes(d);
    const bool is_kept = !is_lost && alike + b->bytes <= max_idle(d);
    if (is_kept) {
        b->next = *list;
        *list = b;
        b->idle_since = d->sweeps;
        d->idle_bytes += b->bytes;
    }
    const bool starts_sweeps = d->idle_bytes > KEPT_BYTES && !d->is_swept;
    d->is_swept |= starts_sweeps;
    pthread_mutex_unlock(&d->lock);
    if (starts_sweeps && !start_in_background(sweep_each_second, d)) {
        LOCKED(&d->lock);
        d->is_swept = false;
    }
    if (!is_kept)
        release_block(d, b);
}

void pool_give(device *d, block *b) {
    if (b)
        make_idle(d, b, idle_list(d, b->bytes));
}

uint64_t pool_park(device *d, block *b) {
    static _Atomic uint64_t tickets;
    const uint64_t ticket = b->ticket = ++tickets;
    make_idle(d, b, &d->idle_blocks[PARKED]);
    return ticket;
}

block *pool_reclaim(device *d, uint64_t ticket) {
    LOCKED(&d->lock);
    block **link = &d->idle_blocks[PARKED];
    while (*link && (*link)->ticket != ticket)
        link = &(*link)->next;
    block *b = *link;
    if (b) {
        *link = b->next;
        d->idle_bytes -= b->bytes;
    }
    return b;
}

void pool_give_after(queue *q, block *b) {
    if (b)
        note_write(q, &b->use);
    pool_give(q->device, b);
}
