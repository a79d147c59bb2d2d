/* What each part of the library does around fork. */
#ifndef BASE_FORK_H
#define BASE_FORK_H

#include <stdbool.h>

/* In the order in which their locks nest. */
typedef enum {
    FORK_GATE,
    FORK_SELECTIONS,
    FORK_STORAGE,
    FORK_CONVEYORS,
    FORK_DEVICES,
    FORK_CREW,
    FORK_OBSERVERS,
    FORK_DISPATCH,
    FORK_BINDINGS,
    FORK_PARTS
} fork_part;

/* `hold` takes the part's locks before the fork, so that the child inherits nothing half done.
 * Calling this again for a part changes nothing. */
void on_fork(fork_part part, void (*hold)(void), void (*release)(bool is_child));

#endif
