/* Our own threads. They block every signal, and may run on all of the process's cores. */
#ifndef GUEST_THREADS_H
#define GUEST_THREADS_H

#include <pthread.h>

/* Gives pthread_create's result. `stack` is in bytes. */
int create_thread(pthread_t *thread, size_t stack, void *(*work)(void *), void *argument);

#endif
