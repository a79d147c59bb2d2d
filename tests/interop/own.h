/* What a program does with its own CUDA or OpenCL code. Each test program links one of the two. */
#ifndef INTEROP_OWN_H
#define INTEROP_OWN_H

#include <stddef.h>

extern const char own_backend[];

/* On the device of one of blasmux's queues; for OpenCL, in a new context. */
void *own_new_queue(void *like);
void own_free_queue(void *queue);

void *own_allocate(void *queue, size_t doubles);
void own_free(void *memory);
/* These two are queued, and the second then waits. */
void own_fill(void *queue, void *memory, size_t first, size_t doubles, double value);
void own_read(void *queue, void *memory, size_t first, size_t doubles, double *to);

/* Makes the queue wait for an event, and then signals that. */
void own_hold(void *queue);
void own_release(void);

/* Memory that a Mat of the queue's context must refuse, and words from the message. */
void *own_stranger(void *queue, const char **words);
/* The same for a queue. */
void *own_unfit_queue(void *like, const char **words);

#endif
