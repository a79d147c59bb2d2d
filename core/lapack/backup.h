/* A download that fails has overwritten some of the caller's input. So that is saved, on the thread
 * pool, while the device computes. */
#ifndef LAPACK_BACKUP_H
#define LAPACK_BACKUP_H

#include "routine/call.h"
#include "transfer/copy_job.h"

typedef struct {
    copy_job copies[BMX_ARRAYS];
    int count;
    void *memory;
    int64_t bytes;
} backup;

/* Starts to save the operands that the call both reads and writes. */
bmx_status start_backup(backup *b, const bmx_call *call);
void wait_for_backup(const backup *b);
void restore_backup(backup *b);

void free_backup(const backup *b);
#define BACKUP(name) __attribute__((cleanup(free_backup))) backup name = {0}

#endif
