/* The one pool of worker threads. It serves staging, and our kernels and copies on the CPU. While
 * any of them is awake, the CPU libraries' idle threads sleep rather than spin. */
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef void (*piece_work)(const void *context, int64_t piece);

/* Stays where it is until it is done. */
typedef struct pool_job {
    piece_work work;
    const void *context;
    int rounding;
    int64_t pieces, pieces_taken;
    _Atomic int64_t pieces_left;
    struct pool_job *next;
} pool_job;

/* The pool grows to `workers` threads. If none starts, those who wait do all the work. */
void post_job(pool_job *job, piece_work work, const void *context, int64_t pieces, int64_t workers);

static inline bool job_is_done(const pool_job *job) {
    return job->pieces_left == 0;
}

/* For a thread that waits: it does a piece of any job, or pauses. *idle_since starts at 0, and the
 * caller sets it to 0 again after any progress. */
void help_or_pause(double *idle_since, bool may_spin);

/* Returns when `work` has run for each number below `count`. Where it can, a number goes to the
 * same thread each time, whose caches then hold its data. */
void parallel_for(piece_work work, const void *context, int64_t count);

#endif
