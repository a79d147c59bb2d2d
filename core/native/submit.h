/* The native entrance: a checked request becomes a task on Mats. */
#ifndef NATIVE_SUBMIT_H
#define NATIVE_SUBMIT_H

#include "dispatch/task.h"
#include "native/claims.h"

typedef struct {
    task task;
    request *request;
    claims routed; /* the storages whose places the router weighs */
    queue *queue;  /* the context's, once it runs */
} native_task;

/* The caller has set the request and has_work, and added any storages that are no operands.
 * `heaviest` is the step that decides the device. */
bmx_status dispatch_native(native_task *n, const task_methods *methods, const bmx_call *heaviest,
                           bool must_fit);

/* Methods, for sparse tasks too. */
bmx_status finish_native(task *t);
bool bring_mats_home(task *t, bmx_call *call);

#endif
