/* Copies between the caller's arrays and pinned memory, on the thread pool. */
#ifndef TRANSFER_COPY_JOB_H
#define TRANSFER_COPY_JOB_H

#include "base/thread_pool.h"
#include "routine/operand.h"

typedef struct {
    pool_job job;
    bmx_operand to, from;
} copy_job;

/* Copies what `from` stores. A small job is done on the spot, as is any that has no core to spare.
 */
void post_copy(copy_job *copy);

/* Has the system provide the pages of `to`, which is about to be overwritten, unless it has them
 * already. That is far quicker than meeting them one by one in the middle of tiles. */
void post_paging(copy_job *copy);

#endif
