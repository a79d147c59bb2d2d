#include "device/gate.h"

#include "base/fork.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum { DOOR_BITS = 8, DOORS = 1 << DOOR_BITS };

/* Threads count themselves in different cache lines, so that they do not slow each other. */
static struct { _Alignas(64) atomic_int inside; } doors[DOORS];

static atomic_bool is_closed;
static pthread_mutex_t closed = PTHREAD_MUTEX_INITIALIZER;

/* The handlers are installed more than once. */
static _Thread_local int closings;

static atomic_int *own_door(void) {
    return &doors[pthread_self() * UINT64_C(0x9E3779B97F4A7C15) >> (64 - DOOR_BITS)].inside;
}

static void close_gate(void) {
    if (closings++ > 0)
        return;
    pthread_mutex_lock(&closed);
    is_closed = true;
    for (int door = 0; door < DOORS; door++)
        while (doors[door].inside > 0)
            usleep(50);
}

static void open_gate(bool is_child) {
    if (--closings > 0)
        return;
    /* A thread that was just being turned away does not exist in the child. */
    for (int door = 0; is_child && door < DOORS; door++)
        doors[door].inside = 0;
    is_closed = false;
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
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}

void gate_enter(void) {
    atomic_int *inside = own_door();
    /* The program's own fork handlers may call BLAS. */
    for (++*inside; is_closed && closings == 0; ++*inside) {
        --*inside;
        pthread_mutex_lock(&closed);
        pthread_mutex_unlock(&closed);
    }
}

void gate_leave(void) {
    --*own_door();
}
