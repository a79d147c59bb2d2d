/* Which of the host and the devices hold a current copy of a storage, and moving it. The caller
 * holds the storage's lock. */
#ifndef MAT_RESIDENCY_H
#define MAT_RESIDENCY_H

#include "mat/storage.h"

/* Each of the next three first passes on what was written through a loan. */

/* Makes the whole storage current on the host. */
bmx_status bring_to_host(storage *s);
/* Copies a view's elements to `to`, which has its shape and may be the view itself. */
bmx_status fetch_view(storage *s, const bmx_operand *view, const bmx_operand *to);

typedef enum { WILL_READ, WILL_UPDATE, WILL_OVERWRITE } intent;

/* Where a storage starts on a device or the host. */
typedef struct {
    void *buffer;
    int64_t offset;
} location;

/* Readies the storage for a call on the queue. */
bmx_status place(storage *s, queue *q, intent use, location *where);

/* Makes a new storage that of the caller's device memory. */
bmx_status make_foreign(storage *s, queue *q, location memory);
/* After `place`: the program's own work on the queue may use the replica from now on. */
void lend_replica(storage *s, queue *q, bool for_writing);
/* Before any use but `place`: takes account of that work, and ends the loan if `use` does. */
void note_outside_work(storage *s, intent use);
/* After any use: brings the caller's device memory up to date, in the order of its queue. */
bmx_status update_foreign(storage *s);

/* After a call that `place` readied it for. `q` is NULL if the host's copy was used. */
void note_use(storage *s, queue *q, bool was_written);
/* After a call that failed when it may have written a part. */
void note_ruin(storage *s, queue *q);

/* The view's elements in the host's copy are, or are about to be, the newest. */
void note_host_write(storage *s, const bmx_operand *view, bool is_loan);
bmx_status pass_on_patch(storage *s);

/* A current copy on `d`, or on any device that works if `d` is NULL. */
replica *current_replica(storage *s, const device *d);

void drop_replicas(storage *s);

#endif
