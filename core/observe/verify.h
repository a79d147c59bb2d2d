/* BLASMUX_VERIFY: repeats a call on another backend, and reports a difference. */
#ifndef OBSERVE_VERIFY_H
#define OBSERVE_VERIFY_H

#include "device/device.h"

/* A call on copies of its outputs. */
typedef struct {
    bmx_call call;
    void *owned[3];
} call_copy;

typedef struct {
    device *checker; /* NULL if this call is skipped */
    int64_t members;
    call_copy *before; /* for each member of the batch */
} verification;

/* Whether this call is to be verified at all. If so, call the other two around it. */
bool verify_wanted(void);

/* The call is in view form on the host, with numbers for factors. */
void verify_start(verification *v, const bmx_call *call, const device *runs_on,
                  const bmx_family *family);
/* `ran_on` is NULL if the call failed. */
void verify_end(verification *v, const bmx_call *call, const device *ran_on);

#endif
