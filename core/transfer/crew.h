/* The threads that copy between the caller's arrays and pinned memory. */
#ifndef TRANSFER_CREW_H
#define TRANSFER_CREW_H

#include "routine/operand.h"

#include <stdatomic.h>

/* Stays where it is until it is done. */
typedef struct copy_job {
    bmx_operand to, from;
    int pieces, pieces_taken;
    atomic_int pieces_left;
    struct copy_job *next;
} copy_job;

/* Copies what `from` stores. A small job is done on the spot. */
void crew_post(copy_job *job);

/* Has the system provide the pages of `to`, which is about to be overwritten, unless it has them
 * already. That is far quicker than meeting them one by one in the middle of tiles. */
void crew_post_paging(copy_job *job);

static inline bool job_is_done(const copy_job *job) {
    return job->pieces_left == 0;
}

/* For a thread with nothing better to do: it copies a piece, or pauses. *idle_since starts at 0,
 * and the caller sets it to 0 again after any progress. */
void crew_help(double *idle_since, bool may_spin);

#endif
