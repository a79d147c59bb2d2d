#include "guest/threads.h"

#include "base/ranks.h"

#include <signal.h>

int create_thread(pthread_t *thread, size_t stack, void *(*work)(void *), void *argument) {
    pthread_attr_t attributes;
    sigset_t all, before;
    cpu_set_t cores;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack);
    if (get_cores_before_openmp(&cores))
        pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(thread, &attributes, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}
