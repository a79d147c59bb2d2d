/* BLASMUX_VERIFY: repeats a call on another backend, and reports a difference. */
#ifndef OBSERVE_VERIFY_H
#define OBSERVE_VERIFY_H

#include "dispatch/task.h"

/* A call on copies of its outputs. */
typedef struct {
    bmx_call call;
    void *owned[3];
} call_copy;

typedef struct {
    task *task;
    device *checker; /* NULL if this call is skipped */
    bmx_call call;   /* on the host */
    int64_t members;
    call_copy *before; /* for each member of the batch */
} verification;

/* Once the task is routed. If this gives true, call the other once it has run. */
bool verify_start(verification *v, task *t);
void verify_end(verification *v, bool has_run);

#endif
