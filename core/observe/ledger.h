/* Totals of fixed size. `blasmux run` shares one, as a mapped file, with all the processes that
 * it starts; BLASMUX_PROFILE keeps a private one. */
#ifndef OBSERVE_LEDGER_H
#define OBSERVE_LEDGER_H

#include <blasmux/backend.h>

#include <stdatomic.h>
#include <stdio.h>

enum { LEDGER_DEVICES = 16, LEDGER_REASONS = 16, LABEL_SIZE = 32 };

/* Flops that are large work in a program of any length. Counting stops there. */
#define AMPLE_WORK INT64_C(10000000000)

typedef struct {
    _Atomic double calls, seconds, flops, bytes, spared, wall_seconds;
} totals;

typedef struct {
    _Atomic uint64_t key; /* 0 while free */
    char backend[LABEL_SIZE];
    int device;
    atomic_bool has_library; /* only for the CPU */
    char library[256];
    totals by_variant[BMX_VARIANTS];
} device_totals;

/* The large calls that stayed on the CPU for one reason. */
typedef struct {
    _Atomic uint64_t key; /* 0 while free */
    char text[64];
    totals sums;
} reason_totals;

typedef struct {
    bool wants_profile, reports_verified;
    atomic_bool was_loaded, was_called, uses_native;
    _Atomic int64_t work, work_nanoseconds; /* of the standard calls that took the long way */
    _Atomic int64_t compared, skipped, differing;
    _Atomic int64_t routing_nanoseconds; /* waiting for start-ups included */
    device_totals devices[LEDGER_DEVICES];
    reason_totals reasons[LEDGER_REASONS];
} ledger;

typedef struct {
    const char *routine, *backend;
    int device;
    double calls, seconds, flops, bytes, spared;
    double wall_seconds;      /* calls that run side by side divide their time */
    const char *host_library; /* NULL unless it ran on the CPU; only for ledger_add */
} profile_row;

static inline double gflops_of(const profile_row *row) {
    return row->flops > 0 ? 1e-9 * row->flops / row->seconds : 0;
}

/* Adds the figures of one call, which ran where it did for that reason. */
void ledger_add(ledger *book, int variant, const profile_row *row, const char *reason);

/* Costliest first. The rows last until the next call. */
int ledger_rows(const ledger *book, const profile_row **rows);

/* Starts a line of JSON with the row's routine, backend and device. */
void put_place(FILE *file, const profile_row *row);

/* A line of JSON for each row. */
void put_profile(FILE *file, const ledger *book);

/* One object of JSON. It has only sums, so that an earlier one can be subtracted. */
void put_totals(FILE *file, const ledger *book);

#endif
