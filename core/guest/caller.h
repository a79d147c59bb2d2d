/* The state of a program's thread, which a call must neither suffer from nor change. */
#ifndef GUEST_CALLER_H
#define GUEST_CALLER_H

#include "base/scoped.h"

#include <fenv.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* glibc runs these handlers in longjmp too, unlike pthread_cleanup_push's. It exports them, but no
 * longer declares them. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

/* On the caller's stack. */
typedef struct caller_state {
    struct _pthread_cleanup_buffer cleanup;
    fenv_t environment;
    int cancel_state, error;
} caller_state;

/* Between these two the thread cannot be cancelled, and has the default floating-point
 * environment, whose flags are then dropped. A signal handler that jumps out resumes it too. */
void suspend_caller(caller_state *state);
void resume_caller(caller_state *state);
/* Between these two a suspended thread has its own state again, for a call of its own library.
 * Cleanup handlers that were pushed after suspend_caller stay. */
void begin_interlude(caller_state *state);
void end_interlude(caller_state *state);

bool rounds_to_nearest(void);

/* Until restore_signals, no handler runs on this thread, so none can fork or jump away from under
 * a driver. A signal that is meant to end or stop the process still does so at once. */
void defer_signals(sigset_t *before);
void restore_signals(const sigset_t *before);

/* In bytes; -1 on a stack that is not the thread's own, such as a coroutine's. */
int64_t stack_left(void);

#endif
