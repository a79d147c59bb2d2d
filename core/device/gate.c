#include "device/gate.h"

#include "base/fork.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

door doors[DOORS];
atomic_bool gate_is_closed;

static atomic_bool can_flush_owners;
static pthread_mutex_t closed = PTHREAD_MUTEX_INITIALIZER;

/* The handlers are installed more than once. */
static _Thread_local int closings;

static long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

/* Afterwards each owner has either seen the gate closed, or been seen inside. Registering takes
 * milliseconds, so it is left until a fork needs it. */
static void flush_owners(void) {
    for (door *d = doors; d < doors + DOORS; d++)
        if (d->owner && !is_owner(d)) {
            membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
            membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
            return;
        }
}

static void close_gate(void) {
    if (closings++ > 0)
        return;
    pthread_mutex_lock(&closed);
    gate_is_closed = true;
    flush_owners();
    for (door *d = doors; d < doors + DOORS; d++)
        while (d->owner_inside > 0 || d->others_inside > 0)
            usleep(50);
}

static void open_gate(bool is_child) {
    if (--closings > 0)
        return;
    /* A thread that was just being turned away does not exist in the child. */
    for (door *d = doors; is_child && d < doors + DOORS; d++)
        d->owner_inside = d->others_inside = 0;
    gate_is_closed = false;
    pthread_mutex_unlock(&closed);
}

static void open_in_parent(void) {
    open_gate(false);
}

static void open_in_child(void) {
    open_gate(true);
}

/* For a fork that begins before the library is loaded, and so runs neither's own handlers. */
__attribute__((constructor)) static void join_fork(void) {
    on_fork(FORK_GATE, close_gate, open_gate);
}

void gate_install(void) {
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    can_flush_owners = commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}

static void count(door *own, int change) {
    if (is_owner(own))
        count_owner(own, change);
    else
        own->others_inside += change;
}

void gate_enter(void) {
    door *own = own_door();
    if (!own->owner && can_flush_owners)
        atomic_compare_exchange_strong(&own->owner, &(uintptr_t){0}, own_thread());
    /* The program's own fork handlers may call BLAS. */
    for (count(own, 1); gate_is_closed && closings == 0; count(own, 1)) {
        count(own, -1);
        pthread_mutex_lock(&closed);
        pthread_mutex_unlock(&closed);
    }
}

void gate_leave(void) {
    count(own_door(), -1);
}
