/* What is done when a device fails: first less memory, then the CPU. */
#ifndef DISPATCH_RECOVER_H
#define DISPATCH_RECOVER_H

#include "dispatch/task.h"

/* As queue_take, but a new queue needs device memory too, which the pool may hold. */
bmx_status take_queue(device *d, queue **taken);

/* The device memory that a call on host arrays may use, which shrinks as it fails. */
typedef struct {
    int64_t bytes;
    int waits; /* for other threads' memory */
    bool is_short;
} memory_budget;

memory_budget starting_budget(device *d);
/* After a failure: whether another try is worth it, with the budget as it is then. */
bool retry_with_less(device *d, memory_budget *budget, bmx_status status);

/* Opens the CPU backend before a call that may come to need it: a program can lose the means to
 * load a plugin, as by chroot or setuid. If it already has, this says so once and gives NULL, and
 * the call is for the program's own library. In strict mode it aborts. */
device *reserve_host(selection *s);

/* Moves the task to the CPU, after saying why once, or gives the status back if it may not fall
 * back. In strict mode it aborts. `failed` is NULL if no device was chosen. */
bmx_status fall_back(task *t, const device *failed, bmx_status status);
/* With the thread's error. */
_Noreturn void give_up(void);

/* Another backend took the call, so this is no fallback; but the user asked for these. */
void tell_of_missing_backends(selection *s);

#endif
