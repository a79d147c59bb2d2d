#include "device/gate.h"

#include "base/fork.h"
#include "base/numbers.h"
#include "guest/caller.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

static const double longest_brief_call = 1;

door doors[DOORS];
atomic_bool gate_is_closed;

static atomic_bool can_flush_owners;
static pthread_mutex_t closed = PTHREAD_MUTEX_INITIALIZER;

/* The handlers are installed more than once. */
static _Thread_local int closings;
/* More than 1 where a library calls itself by name. */
static _Thread_local int entries;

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

/* The forking thread's own calls are not waited for: a signal handler has interrupted them. */
static void wait_at(door *d) {
    while (d->others_inside > (d == own_door() ? entries : 0))
        usleep(50);
    if (!d->owner || is_owner(d))
        return;
    const double give_up = seconds_now() + longest_brief_call;
    int inside;
    while ((inside = d->owner_inside) > d->abandoned && seconds_now() < give_up)
        usleep(50);
    d->abandoned = inside;
}

static void close_gate(void) {
    UNCANCELLABLE;
    if (closings++ > 0)
        return;
    pthread_mutex_lock(&closed);
    gate_is_closed = true;
    flush_owners();
    for (door *d = doors; d < doors + DOORS; d++)
        wait_at(d);
}

static void open_gate(bool is_child) {
    if (--closings > 0)
        return;
    /* A thread that was just being turned away does not exist in the child. */
    for (door *d = doors; is_child && d < doors + DOORS; d++) {
        d->others_inside = d == own_door() ? entries : 0;
        if (!is_owner(d))
            d->owner_inside = d->abandoned = 0;
    }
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
    on_fork(FORK_GATE, NULL, close_gate, open_gate);
}

void gate_install(void) {
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    can_flush_owners = commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}

static void count_in(gate_pass *pass) {
    entries++;
    own_door()->others_inside++;
    pass->is_counted = true;
}

static void count_out(void *argument) {
    gate_pass *pass = argument;
    if (!pass->is_counted)
        return;
    pass->is_counted = false;
    own_door()->others_inside--;
    entries--;
}

void gate_enter(gate_pass *pass) {
    door *own = own_door();
    if (!own->owner && can_flush_owners)
        atomic_compare_exchange_strong(&own->owner, &(uintptr_t){0}, own_thread());
    /* fork is waiting for a thread that is inside already. Its own handlers may call BLAS too. */
    const bool may_wait = !closings && !entries && !(is_owner(own) && own->owner_inside);
    pass->is_counted = false;
    _pthread_cleanup_push(&pass->cleanup, count_out, pass);
    for (count_in(pass); gate_is_closed && may_wait; count_in(pass)) {
        count_out(pass);
        pthread_mutex_lock(&closed);
        pthread_mutex_unlock(&closed);
    }
}

void gate_leave(gate_pass *pass) {
    count_out(pass);
    _pthread_cleanup_pop(&pass->cleanup, false);
}

bool gate_is_entered(void) {
    return entries > 0;
}
