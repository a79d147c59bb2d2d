#include "device/gate.h"

#include "base/fork.h"
#include "base/numbers.h"
#include "guest/background.h"
#include "guest/caller.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

static const double longest_brief_call = 1;

gate_slot gate_slots[GATE_SLOTS];
atomic_intptr_t gate_is_closed;
/* Most programs have one caller. These spare its stubs the hash. */
gate_slot *_Atomic gate_first_slot;
_Atomic uintptr_t gate_first_owner;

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
    for (gate_slot *slot = gate_slots; slot < gate_slots + GATE_SLOTS; slot++)
        if (slot->owner && !is_owner(slot)) {
            membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
            membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
            return;
        }
}

/* The forking thread's own calls are not waited for: a signal handler has interrupted them. */
static void wait_at(gate_slot *slot) {
    while (slot->others_inside > (slot == own_slot() ? entries : 0))
        usleep(50);
    if (!slot->owner || is_owner(slot))
        return;
    const double give_up = seconds_now() + longest_brief_call;
    int inside;
    while ((inside = slot->owner_inside) > slot->abandoned && seconds_now() < give_up)
        usleep(50);
    slot->abandoned = inside;
}

static void close_gate(void) {
    UNCANCELLABLE;
    if (closings++ > 0)
        return;
    /* Its step may have to pass the gate. */
    pause_background();
    pthread_mutex_lock(&closed);
    gate_is_closed = -1;
    flush_owners();
    for (gate_slot *slot = gate_slots; slot < gate_slots + GATE_SLOTS; slot++)
        wait_at(slot);
}

static void open_gate(bool is_child) {
    if (--closings > 0)
        return;
    /* A thread that was just being turned away does not exist in the child. */
    for (gate_slot *slot = gate_slots; is_child && slot < gate_slots + GATE_SLOTS; slot++) {
        slot->others_inside = slot == own_slot() ? entries : 0;
        if (!is_owner(slot))
            slot->owner_inside = slot->abandoned = 0;
    }
    gate_is_closed = 0;
    pthread_mutex_unlock(&closed);
    resume_background(is_child);
}

static void open_in_parent(void) {
    open_gate(false);
}

static void open_in_child(void) {
    open_gate(true);
}

/* The first is for a fork that begins before the library is loaded, and so runs neither's own
 * handlers. The second runs before those of the libraries that the program links: the first may
 * date from the load hook, which precedes their constructors. */
__attribute__((constructor)) static void join_fork(void) {
    on_fork(FORK_GATE, NULL, close_gate, open_gate);
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}

void gate_install(void) {
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    can_flush_owners = commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}

static void count_in(gate_pass *pass) {
    entries++;
    own_slot()->others_inside++;
    pass->is_counted = true;
}

static void count_out(void *argument) {
    gate_pass *pass = argument;
    if (!pass->is_counted)
        return;
    pass->is_counted = false;
    own_slot()->others_inside--;
    entries--;
}

void gate_enter(gate_pass *pass) {
    gate_slot *own = own_slot();
    if (!own->owner && can_flush_owners &&
        atomic_compare_exchange_strong(&own->owner, &(uintptr_t){0}, own_thread()) &&
        atomic_compare_exchange_strong(&gate_first_slot, &(gate_slot *){NULL}, own))
        gate_first_owner = own_thread();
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
