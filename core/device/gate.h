/* fork waits for the calls that are inside a CPU library: OpenBLAS hangs if it stops its threads
 * for a fork in the middle of one, and a child would inherit its locks. */
#ifndef DEVICE_GATE_H
#define DEVICE_GATE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Straight after loading a library, so that our fork handler runs before the library's own. */
void gate_install(void);

/* On the caller's stack. The thread leaves even if it is cancelled, or a signal handler jumps out.
 */
typedef struct {
    struct _pthread_cleanup_buffer cleanup;
    volatile bool is_counted;
} gate_pass;

void gate_enter(gate_pass *pass);
void gate_leave(gate_pass *pass);
/* Whether the thread is between those two. */
bool gate_is_entered(void);

/* The rest lets brief calls pass with no call or locked instruction. One that is never left holds
 * up one fork for a second. */

enum { DOOR_BITS = 8, DOORS = 1 << DOOR_BITS };

/* Threads count themselves in different cache lines, so that they do not slow each other. The first
 * to use a door owns it, and counts its brief calls with plain stores, which fork flushes from
 * afar. */
typedef struct {
    _Alignas(64) _Atomic uintptr_t owner;
    atomic_int owner_inside, others_inside;
    atomic_int abandoned; /* of the owner's calls */
} door;

__attribute__((visibility("hidden"))) extern door doors[DOORS];
__attribute__((visibility("hidden"))) extern atomic_bool gate_is_closed;

static inline uintptr_t own_thread(void) {
#ifdef __x86_64__
    uintptr_t self;
    __asm__("mov %%fs:0, %0" : "=r"(self));
    return self;
#else
    return (uintptr_t)pthread_self();
#endif
}

static inline door *own_door(void) {
    return &doors[(uint32_t)own_thread() * UINT32_C(0x9E3779B1) >> (32 - DOOR_BITS)];
}

static inline bool is_owner(door *own) {
    return atomic_load_explicit(&own->owner, memory_order_relaxed) == own_thread();
}

static inline void count_owner(door *own, int change) {
    const int inside = atomic_load_explicit(&own->owner_inside, memory_order_relaxed);
    atomic_store_explicit(&own->owner_inside, inside + change, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

/* After true, leave with count_owner(own, -1). After false, use gate_enter. */
static inline bool gate_try_enter(door *own) {
    if (__builtin_expect(!is_owner(own), 0))
        return false;
    count_owner(own, 1);
    if (__builtin_expect(!gate_is_closed, 1))
        return true;
    count_owner(own, -1);
    return false;
}

#endif
