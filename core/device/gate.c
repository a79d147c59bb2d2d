#include "device/gate.h"

#include <pthread.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

/* The handlers are installed once per library. */
static _Thread_local int closings;

static void close_gate(void) {
    if (closings++ == 0)
        pthread_rwlock_wrlock(&gate);
}

static void open_in_parent(void) {
    if (--closings == 0)
        pthread_rwlock_unlock(&gate);
}

/* Unlocking would fail, since the thread has a new id. */
static void open_in_child(void) {
    closings = 0;
    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

void gate_install(void) {
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}

void gate_enter(void) {
    pthread_rwlock_rdlock(&gate);
}

void gate_leave(void) {
    pthread_rwlock_unlock(&gate);
}
