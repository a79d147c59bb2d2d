#include "base/fork.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    void (*hold)(void);
    void (*release)(bool is_child);
    pthread_mutex_t *lock;
    atomic_bool has_joined;
} parts[FORK_PARTS];

/* Held across the fork, so that no part joins between its two halves. */
static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int held_parts;

static void release_all(bool is_child) {
    pthread_mutex_unlock(&joining);
    for (int part = FORK_PARTS - 1; part >= 0; part--)
        if (held_parts & 1 << part) {
            if (parts[part].release)
                parts[part].release(is_child);
            if (parts[part].lock)
                pthread_mutex_unlock(parts[part].lock);
        }
    held_parts = 0;
}

/* False if a part joined after its turn. */
static bool hold_joined(void) {
    /* A thread that holds an earlier part's lock may be about to join a later part. */
    for (int part = 0; part < FORK_PARTS; part++)
        if (parts[part].has_joined) {
            if (parts[part].lock)
                pthread_mutex_lock(parts[part].lock);
            if (parts[part].hold)
                parts[part].hold();
            held_parts |= 1 << part;
        }
    pthread_mutex_lock(&joining);
    for (int part = 0; part < FORK_PARTS; part++)
        if (parts[part].has_joined && !(held_parts & 1 << part))
            return false;
    return true;
}

static void hold_all(void) {
    while (!hold_joined())
        release_all(false);
}

static void release_in_parent(void) {
    release_all(false);
}

static void release_in_child(void) {
    release_all(true);
}

static void install(void) {
    pthread_atfork(hold_all, release_in_parent, release_in_child);
}

/* At load time, since a fork that is under way skips handlers that come later. */
__attribute__((constructor)) static void need_handlers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}

void on_fork(fork_part part, pthread_mutex_t *lock, void (*hold)(void),
             void (*release)(bool is_child)) {
    if (parts[part].has_joined)
        return;
    need_handlers();
    pthread_mutex_lock(&joining);
    if (!parts[part].has_joined) {
        parts[part].lock = lock;
        parts[part].hold = hold;
        parts[part].release = release;
        parts[part].has_joined = true;
    }
    pthread_mutex_unlock(&joining);
}
