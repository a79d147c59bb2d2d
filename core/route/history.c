#include "route/history.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* A cache: an entry is one word, so threads need no lock and a collision only forgets. */
enum { ENTRY_BITS = 13, TAG_BITS = 11, PASS_BITS = 14 };

/* Repeated trials may lose one part in this many of the time. */
enum { TRIAL_THRIFT = 50 };
/* However slow a device seemed, it waits at most this many calls for its next trial, and twice as
 * many after each that finds the same. */
enum { MIN_PASSES = 16, MAX_PASSES = 255, MAX_DOUBLINGS = 6 };
_Static_assert(MAX_PASSES << MAX_DOUBLINGS < 1 << PASS_BITS, "an entry must hold the count");

typedef struct {
    float slowdown;
    unsigned tag : TAG_BITS, passes : PASS_BITS, samples : 2, doublings : 3, is_stale : 1;
    unsigned was_slow : 1; /* the last call took over twice as long as expected */
} entry;

static _Atomic uint64_t entries[1 << ENTRY_BITS];

/* Two classes to a doubling. */
static uint64_t size_class(int64_t size) {
    const int doublings = binary_log(max(1, size));
    return 2 * (uint64_t)doublings + (doublings > 0 && (size >> (doublings - 1) & 1));
}

/* The entries of one shape lie side by side. If two of them collided, each would erase the other,
 * and its trials would never end. */
static uint64_t key_of(const device *d, const workload *load) {
    const uint64_t is_kept = !d->info.is_host && load->spared > 0;
    const uint64_t is_emulated = !d->info.is_host && load->emulated_side > 0;
    const uint64_t way = 4 * is_emulated + 2 * is_kept + load->is_crowded;
    uint64_t key = (uint64_t)load->variant * UINT64_C(0x9E3779B97F4A7C15);
    for (int at = 0; at < COUNT_OF(load->sides); at++)
        key = ((key ^ key >> 29) + size_class(load->sides[at])) * UINT64_C(0x9E3779B97F4A7C15);
    return key + ((8 * (uint64_t)d->number + way) << (64 - ENTRY_BITS));
}

static entry entry_for(uint64_t key) {
    const uint64_t word =
        atomic_load_explicit(&entries[key >> (64 - ENTRY_BITS)], memory_order_relaxed);
    const entry fresh = {.slowdown = 1, .tag = key >> 20 & ((1U << TAG_BITS) - 1)};
    entry found;
    memcpy(&found, &word, sizeof found);
    return found.slowdown > 0 && found.tag == fresh.tag ? found : fresh;
}

static void store(uint64_t key, entry known) {
    uint64_t word;
    memcpy(&word, &known, sizeof word);
    atomic_store_explicit(&entries[key >> (64 - ENTRY_BITS)], word, memory_order_relaxed);
}

experience recall(const device *d, const workload *load) {
    const entry found = entry_for(key_of(d, load));
    return (experience){found.slowdown, found.samples, found.is_stale};
}

void remember(const device *d, const workload *load, double slowdown) {
    const uint64_t key = key_of(d, load);
    entry known = entry_for(key);
    /* It wins calls outside a trial, so what slowed it has passed. */
    if (known.samples == TRIAL_CALLS)
        known.doublings = 0;
    /* The first calls pay for allocations and cold caches. Any call may be interrupted, but two
     * slow ones in a row mean that something has changed. */
    const bool is_slow = known.samples == TRIAL_CALLS && slowdown > 2 * known.slowdown;
    if (is_slow && known.was_slow)
        slowdown = sqrt(slowdown * known.slowdown);
    else if (known.samples == TRIAL_CALLS)
        slowdown = 0.8 * known.slowdown + 0.2 * fmin(slowdown, 1.15 * known.slowdown);
    else if (known.samples++ > 0)
        slowdown = fmin(slowdown, known.slowdown);
    known.slowdown = (float)slowdown;
    known.was_slow = is_slow;
    known.passes = 0;
    known.is_stale = false;
    store(key, known);
}

/* Without this, a busy moment during its one trial would keep a device out for good. */
void pass_over(const device *d, const workload *load, double ratio) {
    const uint64_t key = key_of(d, load);
    entry known = entry_for(key);
    /* Where only the model speaks against it, no cause can pass. */
    if (known.is_stale || (known.samples == 0 && ratio >= HOPELESS_RATIO))
        return;
    const double thrifty = fmax(MIN_PASSES, TRIAL_THRIFT * TRIAL_CALLS * (ratio - 1));
    if (++known.passes >= fmin(thrifty, MAX_PASSES << known.doublings))
        known = (entry){known.slowdown, known.tag, .is_stale = true,
                        .doublings = (unsigned)min(known.doublings + 1, MAX_DOUBLINGS) & 7};
    store(key, known);
}
