#include "base/counters.h"

#include <stdatomic.h>

enum { COUNTERS = BMX_PINNED_BYTES + 1 };

static _Atomic int64_t counters[COUNTERS];
static _Thread_local traffic moved;

static void raise_peak(int64_t held) {
    _Atomic int64_t *peak = &counters[BMX_DEVICE_BYTES_PEAK];
    int64_t seen = *peak;
    while (held > seen && !atomic_compare_exchange_weak(peak, &seen, held))
        continue;
}

void count(bmx_counter counter, int64_t change) {
    const int64_t total = atomic_fetch_add(&counters[counter], change) + change;
    if (counter == BMX_DEVICE_BYTES)
        raise_peak(total);
    else if (counter == BMX_BYTES_UPLOADED)
        moved.uploaded += change;
    else if (counter == BMX_BYTES_DOWNLOADED)
        moved.downloaded += change;
}

void count_spared(int64_t bytes) {
    moved.spared += bytes;
}

traffic thread_traffic(void) {
    return moved;
}

void add_thread_traffic(traffic more) {
    moved.uploaded += more.uploaded;
    moved.downloaded += more.downloaded;
    moved.spared += more.spared;
}

int64_t bmx_count(bmx_counter counter) {
    return (unsigned)counter < COUNTERS ? counters[counter] : -1;
}
