#include "sparse/job.h"

/* Each reads all of A, so more would only share the memory bus. */
enum { MAX_COUNTING_THREADS = 8 };

static bmx_status transpose_by_counting(job *j, bmx_sparse_step step) {
    const bmx_sparse *a = &j->call.a;
    step.kernel = KERNEL_count_columns;
    step.groups = min(threads_for(j, a->entries), MAX_COUNTING_THREADS);
    TRY(take_words(j, a->cols + 1, &step.work[0]));
    TRY(run_step(j, step));
    TRY(size_result(j, step.work[0], 1));
    step.kernel = KERNEL_place_columns;
    return run_step(j, step);
}

static bmx_status transpose_by_sorting(job *j, bmx_sparse_step step) {
    const bmx_sparse *a = &j->call.a;
    bmx_sparse_step sorting = {.kernel = KERNEL_list_entries, .items = a->entries};
    for (int at = 0; at < 4; at++)
        TRY(take_words(j, a->entries, &sorting.work[at]));
    TRY(run_step(j, sorting));
    TRY(sort_keys(j, &sorting, a->entries));
    step.kernel = KERNEL_write_transpose;
    step.items = max(a->entries, a->cols + 1);
    step.work[0] = sorting.work[0];
    step.work[1] = sorting.work[1];
    return run_step(j, step);
}

bmx_status transpose_sparse(job *j) {
    const bool wants_places = is_index(j->result_type);
    const bmx_status status = wants_places ? BMX_ERR_UNSUPPORTED : try_vendor(j);
    if (status != BMX_ERR_UNSUPPORTED)
        return status;
    TRY(make_result(j, j->call.a.entries));
    const bmx_sparse_step writing = {.step = wants_places,
                                     .work[5] = wants_places ? j->call.c.values.buffer : NULL};
    return (is_on_host(j) ? transpose_by_counting : transpose_by_sorting)(j, writing);
}
