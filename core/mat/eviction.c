#include "mat/eviction.h"

#include <stdlib.h>

/* The replicas on one device, as a binary heap with the lowest key first. A key is the replica's
 * rank when that was last looked at. A use raises only the rank, and so takes no lock: the key
 * catches up when it comes to the top. Whatever lowers a rank calls lower_keys. */
typedef struct heap {
    const device *device;
    replica **slots; /* from 1 */
    uint32_t count, capacity;
    struct heap *next;
} heap;

enum { FIRST_HEAP_CAPACITY = 64 };

static heap *heaps; /* under storages_lock */
static _Atomic int64_t use_clock;

/* The lowest is evicted first. A storage on loan for writing stays: bringing it home would
 * overwrite the borrower's changes. */
static int64_t rank_of(const replica *r) {
    const storage *s = r->owner;
    const bool is_lent = s->patch.type && s->is_patch_lent;
    if ((is_lent && !s->host_is_current) || (s->borrower && s->borrower->device == r->device))
        return INT64_MAX;
    return r->is_current ? r->last_use : 0;
}

static heap *heap_of(const device *d) {
    heap *h = heaps;
    while (h && h->device != d)
        h = h->next;
    return h;
}

/* Puts the replica in the vacant slot, or as far above or below it as its key requires. */
static void sift(heap *h, replica *r, uint32_t vacant) {
    replica **slots = h->slots;
    for (;;) {
        uint32_t child = 2 * vacant;
        child += child < h->count && slots[child + 1]->key < slots[child]->key;
        const uint32_t next = vacant > 1 && slots[vacant / 2]->key > r->key     ? vacant / 2
                              : child <= h->count && slots[child]->key < r->key ? child
                                                                                : 0;
        slots[vacant] = next ? slots[next] : r;
        slots[vacant]->slot = vacant;
        if (!next)
            return;
        vacant = next;
    }
}

static void set_key(heap *h, replica *r, int64_t key) {
    r->key = key;
    sift(h, r, r->slot);
}

/* NULL without memory. */
static heap *heap_with_room(const device *d) {
    heap *h = heap_of(d);
    if (!h && (h = calloc(1, sizeof *h))) {
        *h = (heap){.device = d, .next = heaps};
        heaps = h;
    }
    if (!h || h->count + 1 < h->capacity)
        return h;
    const uint32_t capacity = h->capacity ? 2 * h->capacity : FIRST_HEAP_CAPACITY;
    replica **slots = reallocarray(h->slots, capacity, sizeof(replica *));
    if (!slots)
        return NULL;
    h->slots = slots;
    h->capacity = capacity;
    return h;
}

bool enter_heap(replica *r) {
    LOCKED(&storages_lock);
    heap *h = heap_with_room(r->device);
    r->key = r->last_use = ++use_clock;
    if (h)
        sift(h, r, ++h->count);
    return h;
}

void leave_heap(replica *r) {
    LOCKED(&storages_lock);
    if (r->slot) {
        heap *h = heap_of(r->device);
        replica *last = h->slots[h->count--];
        if (last != r)
            sift(h, last, r->slot);
        r->slot = 0;
    }
    r->key = 0;
}

/* One that is in no heap has key 0. */
void lower_keys(storage *s) {
    for (replica *r = s->replicas; r < s->replicas + s->replica_count; r++)
        if (r->key > 0 && rank_of(r) < r->key) {
            LOCKED(&storages_lock);
            if (r->slot)
                set_key(heap_of(r->device), r, rank_of(r));
        }
}

replica *lock_victim(const device *d) {
    replica *victim = NULL;
    LOCKED(&storages_lock);
    heap *h = heap_of(d);
    for (const int64_t now = use_clock; !victim && h && h->count > 0 && h->slots[1]->key <= now;) {
        replica *r = h->slots[1];
        const bool is_locked = pthread_mutex_trylock(&r->owner->lock) == 0;
        /* One that is in use counts as just used. */
        const int64_t rank = is_locked && r->owner->users == 0 ? rank_of(r) : ++use_clock;
        if (rank <= r->key) {
            victim = r;
        } else {
            set_key(h, r, rank);
            if (is_locked)
                pthread_mutex_unlock(&r->owner->lock);
        }
    }
    return victim;
}

void touch_replica(replica *r) {
    r->last_use = ++use_clock;
}
