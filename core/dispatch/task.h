/* A task is one call as `dispatch` sees it: a name, a workload, and how to run it on a device.
 * Each entrance builds one, and `dispatch` routes, observes, verifies and recovers. */
#ifndef DISPATCH_TASK_H
#define DISPATCH_TASK_H

#include "device/queue.h"
#include "observe/bound.h"
#include "route/router.h"

typedef struct task task;

typedef enum { NOT_REPEATED, REPEATED, REPEATED_WITH_OTHER_STRUCTURE } repetition;

typedef struct {
    /* On t->where.device. For a task that may fall back, a failure has changed nothing. */
    bmx_status (*run)(task *t);
    /* Completes t->args, only if they are wanted. May be NULL. */
    void (*label)(task *t);
    /* Waits for work that `run` has queued, so that its time is known. May be NULL. */
    bmx_status (*finish)(task *t);

    /* For verifying. Gives the call with its operands current on the host, and numbers for factors.
     */
    bool (*bring_home)(task *t, bmx_call *call);
    /* These two are NULL for a dense call. The first runs `call`, which has copies for outputs. */
    repetition (*repeat)(task *t, queue *q, const bmx_call *call);
    bool (*make_bounds)(task *t, const bmx_call *call, bounds *b);
    /* For LAPACK, whose calls are not repeated: as in observe/residual.h. */
    double (*residual)(task *t, const bmx_call *before, const bmx_call *after);
} task_methods;

/* An entrance keeps it at the start of a struct of its own. */
struct task {
    const task_methods *methods;
    bmx_args *args; /* its routine names the task */
    workload load;
    bool has_work;
    selection *backends;
    bool may_fall_back; /* to the CPU, since the caller cannot be given an error */
    choice where;       /* NULL until it is routed, and if it has no work */
    double company; /* how many calls shared that place with it, itself included; 0 if unknown */
};

bmx_status dispatch(task *t);

#endif
