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

/* On the caller's stack. The thread leaves even if it is cancelled, or a handler jumps out. */
typedef struct {
    struct _pthread_cleanup_buffer cleanup;
    volatile bool is_counted;
} gate_pass;

void gate_enter(gate_pass *pass);
void gate_leave(gate_pass *pass);
/* Whether the thread is between those two. */
bool gate_is_entered(void);

/* The rest lets brief calls pass with no call or locked instruction. One that is never left holds
 * up one fork for a second. generator/emit_stubs.py does the same in assembly. */

enum { GATE_SLOT_BITS = 8, GATE_SLOTS = 1 << GATE_SLOT_BITS };
#define GATE_HASH UINT32_C(0x9E3779B1)

/* Threads count themselves in different cache lines, so that they do not slow each other. The first
 * to use a slot owns it, and counts its brief calls with plain stores, which fork flushes from
 * afar. */
typedef struct {
    _Alignas(64) _Atomic uintptr_t owner;
    atomic_int owner_inside, others_inside;
    atomic_int abandoned; /* of the owner's calls */
} gate_slot;

__attribute__((visibility("hidden"))) extern gate_slot gate_slots[GATE_SLOTS];
/* All ones or 0, so that a stub can test it against any pointer. */
__attribute__((visibility("hidden"))) extern atomic_intptr_t gate_is_closed;

static inline uintptr_t own_thread(void) {
#ifdef __x86_64__
    uintptr_t self;
    __asm__("mov %%fs:0, %0" : "=r"(self));
    return self;
#else
    return (uintptr_t)pthread_self();
#endif
}

static inline gate_slot *own_slot(void) {
    return &gate_slots[(uint32_t)own_thread() * GATE_HASH >> (32 - GATE_SLOT_BITS)];
}

static inline bool is_owner(gate_slot *own) {
    return atomic_load_explicit(&own->owner, memory_order_relaxed) == own_thread();
}

static inline void gate_count_owner(gate_slot *own, int change) {
    const int inside = atomic_load_explicit(&own->owner_inside, memory_order_relaxed);
    atomic_store_explicit(&own->owner_inside, inside + change, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

/* After true, leave with gate_count_owner(own, -1). After false, use gate_enter. */
static inline bool gate_try_enter(gate_slot *own) {
    if (__builtin_expect(!is_owner(own), 0))
        return false;
    gate_count_owner(own, 1);
    if (__builtin_expect(!gate_is_closed, 1))
        return true;
    gate_count_owner(own, -1);
    return false;
}

#endif
