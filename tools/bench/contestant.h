/* One of the implementations that a benchmark times. */
#ifndef BENCH_CONTESTANT_H
#define BENCH_CONTESTANT_H

#include "bench/bench.h"

typedef enum { BLASMUX, VENDOR, OTHER_LIBRARY } contestant_kind;

typedef struct {
    contestant_kind kind;
    bool is_resident, is_fortran;
    const char *name, *backend;
    bmx_ctx *ctx;
    bmx_function function;
    mats mats;
    vendor_copy copy;
    raw_device device; /* if its own clock can be read */
    bmx_event *clock[2];
} contestant;

/* `peer` is NULL for blasmux itself. */
void enter_contestant(contestant *c, const bench_request *asked, const char *peer, problem *p);
/* The part of that which opens the context of its `backend`. */
void open_contestant(contestant *c);
void withdraw_contestant(contestant *c);

/* Around so many calls: the seconds for each on the host's clock and, or else NaN, on the device's.
 */
double start_clocks(const contestant *c);
void stop_clocks(const contestant *c, double start, int64_t calls, double *seconds,
                 double *device_seconds);

/* Restores the outputs, times so many calls, and leaves the result in the problem's arrays. */
void time_calls(contestant *c, problem *p, int64_t calls, double *seconds, double *device_seconds);

/* Moves the arrays to pinned memory and back. `handles` keeps what is needed to undo it. */
typedef struct {
    bmx_ctx *ctx;
    raw_device device;
    void *handles[3];
    char *pageable[3];
} pinning;

void pin_arrays(const bench_request *asked, problem *p, pinning *pins);
void unpin_arrays(problem *p, pinning *pins);

#endif
