#include "guest/caller.h"

#include "base/numbers.h"

#include <errno.h>

static void restore_state(void *saved) {
    const caller_state *state = saved;
    fesetenv(&state->environment);
    release_cancellation(&state->cancel_state);
}

static void save_state(caller_state *state) {
    state->error = errno;
    state->cancel_state = PTHREAD_CANCEL_ENABLE;
    fegetenv(&state->environment);
}

static void clear_state(caller_state *state) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state->cancel_state);
    fesetenv(FE_DFL_ENV);
}

void suspend_caller(caller_state *state) {
    save_state(state);
    _pthread_cleanup_push(&state->cleanup, restore_state, state);
    clear_state(state);
}

void resume_caller(caller_state *state) {
    begin_interlude(state);
    _pthread_cleanup_pop(&state->cleanup, false);
}

void begin_interlude(caller_state *state) {
    restore_state(state);
    errno = state->error;
}

void end_interlude(caller_state *state) {
    save_state(state);
    clear_state(state);
}

bool rounds_to_nearest(void) {
#ifdef __x86_64__
    /* fegetround reads the x87 unit, and misses a mode that was set for SSE alone. */
    enum { SSE_ROUNDING_BITS = 0x6000 };
    return !(__builtin_ia32_stmxcsr() & SSE_ROUNDING_BITS);
#else
    return fegetround() == FE_TONEAREST;
#endif
}

void defer_signals(sigset_t *before) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    static const int urgent[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGTSTP};
    sigset_t deferred;
    sigfillset(&deferred);
    for (int at = 0; at < COUNT_OF(faults); at++)
        sigdelset(&deferred, faults[at]);
    for (int at = 0; at < COUNT_OF(urgent); at++) {
        struct sigaction action;
        if (sigaction(urgent[at], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigdelset(&deferred, urgent[at]);
    }
    pthread_sigmask(SIG_BLOCK, &deferred, before);
}

void restore_signals(const sigset_t *before) {
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

int64_t stack_left(void) {
    static _Thread_local struct {
        void *lowest;
        size_t size;
    } stack;
    pthread_attr_t attributes;
    if (!stack.size) {
        /* For the first thread it needs /proc. */
        stack.size = SIZE_MAX;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
            pthread_attr_destroy(&attributes);
        }
    }
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
    return left > stack.size ? -1 : (int64_t)left;
}
