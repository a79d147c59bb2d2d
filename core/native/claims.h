/* What one call does with each storage, through however many operands. */
#ifndef NATIVE_CLAIMS_H
#define NATIVE_CLAIMS_H

#include "mat/residency.h"
#include "native/request.h"

typedef struct {
    storage *storage;
    const char *name;
    bool is_written, keeps_elements;
    location where; /* once placed */
} claim;

enum { MAX_CLAIMS = 16 };

typedef struct {
    int count;
    claim of[MAX_CLAIMS];
} claims;

/* `keeps_elements`: the call reads the storage, or leaves a part of it as it was. */
claim *add_claim(claims *all, storage *s, const char *name, bool is_written, bool keeps_elements);

/* Adds the storages of a call's operands. `by_slot`, if given, gets each one's claim or
 * NULL. */
void claim_operands(claims *all, const request *r, const bmx_call *call,
                    claim *by_slot[BMX_OPERANDS]);
/* Once they are placed, points the operands at them. */
void point_operands(bmx_call *call, claim *const by_slot[BMX_OPERANDS]);

/* For the router. `context` is the claims, and `d` is NULL for a device not yet found. */
double missing_bytes(const void *context, const device *d);
/* The same, but infinite where they cannot all be on the device at once. */
double missing_bytes_if_fitting(const void *context, const device *d);
bool could_fit(const claims *all, const device *d);

/* Keeps the storages from being evicted, with a change of 1, and then -1. Meanwhile other calls
 * that find the device full wait for this one. */
void change_users(const claims *all, device *d, int change);
/* On the host if `q` is NULL. */
bmx_status place_claim(claim *c, queue *q);
bmx_status place_all(claims *all, queue *q);
/* For a call that writes the host's copies, on `d` or streamed through it. Release them whatever
 * the status, and only after note_outcome. */
bmx_status hold_on_host(claims *all, const device *d);
void release_on_host(const claims *all);
/* After a call that may have written. Gives its status, or that of updating wrapped memory. */
bmx_status note_outcome(const claims *all, queue *q, bmx_status status);

#endif
