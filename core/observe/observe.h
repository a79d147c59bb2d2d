/* Tracing and profiling. */
#ifndef OBSERVE_OBSERVE_H
#define OBSERVE_OBSERVE_H

#include "base/counters.h"
#include "dispatch/task.h"
#include "observe/ledger.h"

#include <stdio.h>

/* Whether each call must be seen: traced, profiled or verified. */
bool is_observing(void);

/* While the count is above 0, calls go into this process's own ledger. */
void count_profilers(int change);
/* That ledger, for put_totals. */
const ledger *own_ledger(void);

/* The ledger of `blasmux run`, or else this process's own. */
ledger *the_ledger(void);

typedef struct {
    double start;
    traffic before;
} observation;

/* The time in which a device was chosen, and started if the call waited for that. */
void observe_routing(double seconds);

observation observe_start(void);

void observe_end(const observation *started, const task *t);

/* For rotg and rotmg, which run in the library itself. */
void observe_scalar(bmx_routine routine, bmx_type type);

/* After each standard call that took the long way, so that `blasmux run` can tell whether the
 * program's large work reached us. Any thread may call it. */
void observe_work(double flops, double seconds);

/* For each call under verification, whether it was compared or skipped. */
void observe_verified(bool is_compared, bool differs);

/* The program uses the native API, whose work is not counted. */
void observe_native(void);

/* The flags and sizes, each in `format`: a separator, the name, then the value with its quotes. */
void put_arguments(FILE *file, const bmx_args *args, const char *format, const char *quote);

#endif
