/* One side of a comparison: blasmux, or a peer. */
#ifndef BENCH_SIDE_H
#define BENCH_SIDE_H

#include "bench/bench.h"

typedef enum { BLASMUX, VENDOR, OTHER_LIBRARY } side_kind;

typedef struct {
    side_kind kind;
    bool is_resident, is_fortran;
    const char *name, *backend;
    bmx_ctx *ctx;
    bmx_function function;
    mats mats;
    vendor_copy copy;
    raw_device device; /* if its own clock can be read */
    bmx_event *clock[2];
} side;

/* `peer` is NULL for blasmux itself. */
void prepare_side(side *c, const bench_request *asked, const char *peer, problem *p);
/* The part of that which opens the context of its `backend`. */
void open_side(side *c);
void close_side(side *c);

/* Around so many calls: the seconds for each on the host's clock and, or else NaN, on the device's.
 */
double start_clocks(const side *c);
void stop_clocks(const side *c, double start, int64_t calls, double *seconds,
                 double *device_seconds);

/* Restores the outputs, times so many calls, and leaves the result in the problem's arrays. */
void time_calls(side *c, problem *p, int64_t calls, double *seconds, double *device_seconds);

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
