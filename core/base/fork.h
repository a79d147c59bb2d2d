/* What each part of the library does around fork. */
#ifndef BASE_FORK_H
#define BASE_FORK_H

#include "base/scoped.h"

#include <stdbool.h>

/* In the order in which their locks nest. */
typedef enum {
    FORK_GATE,
    FORK_SELECTIONS,
    FORK_KEEP,
    FORK_STORAGE,
    FORK_STAGING,
    FORK_DEVICES,
    FORK_THREAD_POOL,
    FORK_OBSERVERS,
    FORK_SHORTCUTS,
    FORK_BINDINGS,
    FORK_CROWD,
    FORK_STARTER,
    FORK_WALKS,
    FORK_PARTS
} fork_part;

/* So that the child inherits nothing half done, fork takes `lock` and then calls `hold`. Afterwards
 * it calls `release` and then unlocks. Each may be NULL. Calling this again changes nothing. */
void on_fork(fork_part part, pthread_mutex_t *lock, void (*hold)(void),
             void (*release)(bool is_child));

#endif
