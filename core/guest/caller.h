/* The state of a program's thread, which a call must neither suffer from nor change. */
#ifndef GUEST_CALLER_H
#define GUEST_CALLER_H

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

static inline int hold_cancellation(void) {
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void release_cancellation(const int *before) {
    pthread_setcancelstate(*before, NULL);
}

/* To the end of the block. BLAS is no cancellation point, and we wait while we hold locks. */
#define UNCANCELLABLE                                                                              \
    __attribute__((cleanup(release_cancellation))) const int cancel_state = hold_cancellation()

typedef struct caller_state {
    fenv_t environment;
    int cancel_state, error;
} caller_state;

/* Between these two the thread cannot be cancelled, and has the default floating-point
 * environment, whose flags are then dropped. */
void suspend_caller(caller_state *state);
void resume_caller(const caller_state *state);

bool rounds_to_nearest(void);

/* Until restore_signals, no handler runs on this thread, so none can fork or jump away from under
 * a driver. A signal that is meant to end or stop the process still does so at once. */
void defer_signals(sigset_t *before);
void restore_signals(const sigset_t *before);

/* Whether the thread has less stack left than a driver may need. */
bool is_stack_short(void);

#endif
