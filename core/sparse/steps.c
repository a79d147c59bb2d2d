/* Launching our sparse kernels, and the sums and sorts that are made of several launches. */
#include "execute/execute.h"
#include "sparse/job.h"
#include "transfer/staging.h"

#include <string.h>

enum { ENTRIES_PER_THREAD = 16384, MAX_GROUPS = 1 << 16 };

_Static_assert((int)DEVICE_SPARSE_KERNELS <= BMX_ROUTINES, "device_launch must have room for each");

int64_t threads_for(const job *j, int64_t entries) {
    return max(1, min(entries / ENTRIES_PER_THREAD, j->queue->device->info.threads));
}

typedef struct {
    const job *job;
    const bmx_sparse_step *step;
} queued_step;

static bmx_status queue_step(void *context) {
    const queued_step *queued = context;
    const queue *q = queued->job->queue;
    return q->device->backend->sparse->run_step(q->handle, &queued->job->call, queued->step);
}

bmx_status run_step(job *j, bmx_sparse_step step) {
    device *d = j->queue->device;
    if (step.groups == 0 && step.items == 0)
        return BMX_OK;
    if (step.groups == 0)
        step.groups = is_on_host(j) ? threads_for(j, max(step.items, step.width))
                                    : min(divide_up(step.items, LARGEST_GROUP), MAX_GROUPS);
    queued_step queued = {j, &step};
    return is_on_host(j) ? queue_step(&queued)
                         : device_launch(d, SPARSE_LAUNCH, step.kernel, j->call.dense.type,
                                         queue_step, &queued);
}

bmx_status scan(job *j, void *counts, int64_t count) {
    bmx_sparse_step step = {KERNEL_sum_runs, count / RUN_LENGTH + 1, .width = count,
                            .work = {counts}};
    WORKSPACE(sums);
    if (step.items > 1) {
        TRY(take_workspace(j->queue, dense_operand(NULL, BMX_I64, step.items + 1, 1, 1), false,
                           &sums));
        step.work[1] = sums.view.buffer;
        TRY(run_step(j, step));
        TRY(scan(j, step.work[1], step.items));
    }
    step.kernel = KERNEL_scan_runs;
    return run_step(j, step);
}

bmx_status read_words(job *j, void *words, int64_t first, int64_t count, int64_t *to) {
    move m = {.host = dense_operand(to, BMX_I64, count, 1, count),
              .device = dense_operand(words, BMX_I64, count, 1, count)};
    m.device.offset = first;
    if (!is_on_host(j))
        return download(j->queue, &m, 1);
    memcpy(to, (int64_t *)words + first, (size_t)count * sizeof *to);
    return BMX_OK;
}

bmx_status size_result(job *j, void *counts, int64_t per_row) {
    const int64_t rows = j->call.c.rows;
    int64_t entries;
    TRY(scan(j, counts, rows * per_row));
    TRY(read_words(j, counts, rows * per_row, 1, &entries));
    TRY(make_result(j, entries));
    return run_step(
        j, (bmx_sparse_step){KERNEL_write_offsets, rows + 1, .step = per_row, .work = {counts}});
}

bmx_status sort_keys(job *j, bmx_sparse_step *merging, int64_t longest) {
    merging->kernel = KERNEL_merge_runs;
    for (merging->width = 1; merging->width < longest; merging->width *= 2) {
        TRY(run_step(j, *merging));
        for (int at = 0; at < 2; at++) {
            void *sorted = merging->work[2 + at];
            merging->work[2 + at] = merging->work[at];
            merging->work[at] = sorted;
        }
    }
    return BMX_OK;
}
