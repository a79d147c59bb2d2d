/* Statements whose effect lasts to the end of the block, however that is left. */
#ifndef BASE_SCOPED_H
#define BASE_SCOPED_H

#include <errno.h>
#include <pthread.h>

static inline void unlock_held(pthread_mutex_t *const *held) {
    pthread_mutex_unlock(*held);
}

static inline void restore_errno(const int *saved) {
    errno = *saved;
}

static inline int hold_cancellation(void) {
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void release_cancellation(const int *before) {
    pthread_setcancelstate(*before, NULL);
}

/* BLAS is no cancellation point, and we wait while we hold locks. */
#define UNCANCELLABLE                                                                              \
    __attribute__((cleanup(release_cancellation), unused)) const int cancel_state =                \
        hold_cancellation()

#define LOCKED(mutex)                                                                              \
    __attribute__((cleanup(unlock_held))) pthread_mutex_t *const held_lock = (mutex);              \
    pthread_mutex_lock(held_lock)

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

/* Calls the function unless this statement has done so before, on any thread. */
#define ONCE(function)                                                                             \
    static pthread_once_t once = PTHREAD_ONCE_INIT;                                                \
    pthread_once(&once, function)

#endif
