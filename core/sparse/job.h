/* A sparse call on its device: the Mats that it has placed there, and its work arrays. */
#ifndef SPARSE_JOB_H
#define SPARSE_JOB_H

#include "native/submit.h"
#include "sparse/csr.h"

enum { MAX_BLOCKS = 16 };

typedef struct {
    bmx_sparse_call call; /* first, so that the backend's callbacks find the job */
    queue *queue;
    bmx_csr *a, *result;
    bmx_type result_type; /* of its `values` */
    claims claims;
    claim *output;    /* of a dense C */
    bool has_written; /* to that */
    int block_count;
    block *blocks[MAX_BLOCKS];
} job;

typedef bmx_status (*job_work)(job *j);

typedef struct {
    native_task native;
    const bmx_csr *a, *b;
    bmx_csr *result;
    job_work work;
} sparse_task;

/* Places the task's operands on the queue's device, and does its work. */
bmx_status run_job(const sparse_task *s, queue *q);

/* The methods in repeat.c. */
bool bring_sparse_home(task *t, bmx_call *call);
repetition repeat_sparse(task *t, queue *q, const bmx_call *call);
bool make_sparse_bounds(task *t, const bmx_call *call, bounds *b);

/* Dispatches a checked request. `b` and
 * `result` may be NULL, and `a` too if the request's only input is dense. */
bmx_status submit_sparse(request *r, const bmx_csr *a, const bmx_csr *b, bmx_csr *result,
                         job_work work);

/* A job of its own on the same queue and A, so that others can use its result once it ends. */
bmx_status run_side_job(const job *parent, bmx_csr *result, bmx_type result_type, job_work work);

/* Places one more vector, which is read, or else overwritten whole. */
bmx_status attach(job *j, const bmx_mat *mat, bool is_written, bmx_array *where);
bmx_status attach_structure(job *j, const bmx_csr *m, bmx_sparse *where);
/* Gives the result its entries, and places them. */
bmx_status make_result(job *j, int64_t entries);
/* What the result may take. */
int64_t memory_for(const job *j);

/* An array of int64_t that lasts as long as the job. */
bmx_status take_words(job *j, int64_t count, void **words);

/* BMX_ERR_UNSUPPORTED if our kernels should do it. */
bmx_status try_vendor(job *j);

static inline bool is_on_host(const job *j) {
    return j->queue->device->info.is_host;
}

/* steps.c */

/* How many of the host's threads so many entries are worth. */
int64_t threads_for(const job *j, int64_t entries);
/* If the step names no number of groups, it gets one that suits its items. */
bmx_status run_step(job *j, bmx_sparse_step step);
/* Turns `count` counts into the sums before each, followed by the total. */
bmx_status scan(job *j, void *counts, int64_t count);
/* It waits. */
bmx_status read_words(job *j, void *words, int64_t first, int64_t count, int64_t *to);
/* Scans counts, `per_row` to a row, and makes the result's offsets and entries to fit. */
bmx_status size_result(job *j, void *counts, int64_t per_row);
/* Sorts the keys of a merge_runs step whose rows are at most so long, exchanging its arrays. */
bmx_status sort_keys(job *j, bmx_sparse_step *merging, int64_t longest);

/* The work itself. */
bmx_status multiply_dense(job *j);
bmx_status multiply_sparse(job *j);
/* If the result's values are indices, they get the places of A's. */
bmx_status transpose_sparse(job *j);

#endif
