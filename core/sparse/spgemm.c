/* A sparse matrix times a sparse one, in two passes: the first finds the lengths of C's rows. */
#include "sparse/job.h"

#include <stdlib.h>

enum { MAX_PRODUCTS_AT_ONCE = 1 << 24, BYTES_PER_PRODUCT = 160 };

/* Prefix sums on the device: of the products of A's entries, and of its rows. */
typedef struct {
    void *by_entry, *by_row;
    void *lengths; /* of C's rows */
} measures;

/* Refuses at once what is plainly too large, since counting it could take hours. */
static bmx_status measure(job *j, measures *m) {
    const bmx_sparse *a = &j->call.a;
    int64_t min_entries;
    TRY(take_words(j, a->entries + 1, &m->by_entry));
    TRY(take_words(j, a->rows + 1, &m->by_row));
    TRY(take_words(j, a->rows + 1, &m->lengths));
    TRY(run_step(j, (bmx_sparse_step){KERNEL_count_products, a->entries, .work = {m->by_entry}}));
    TRY(scan(j, m->by_entry, a->entries));
    TRY(run_step(j, (bmx_sparse_step){KERNEL_measure_rows, a->rows + 1,
                                      .work = {m->by_entry, m->lengths, [5] = m->by_row}}));
    TRY(scan(j, m->lengths, a->rows));
    TRY(read_words(j, m->lengths, a->rows, 1, &min_entries));
    return check_csr_size(j->result, min_entries, false, j->result_type, memory_for(j));
}

/* Each thread needs arrays as long as a row of C. 0 if even one would dwarf the operands. */
static int64_t accumulating_threads(const job *j) {
    const int64_t entries = j->call.a.entries + j->call.b.entries;
    return min(threads_for(j, 16 * entries), (8 * entries + MIB) / (j->call.b.cols + 1));
}

static bmx_status multiply_by_accumulating(job *j, void *lengths) {
    const int64_t cols = j->call.b.cols;
    bmx_sparse_step step = {
        KERNEL_combine_rows, .work[3] = lengths, .groups = accumulating_threads(j),
        .width = round_up(2 * cols + 1 + divide_up(cols * size_of(j->result_type), 8), 8)};
    TRY(take_words(j, step.groups * step.width, &step.work[0]));
    TRY(run_step(j, step));
    TRY(size_result(j, lengths, 1));
    step.step = 1;
    return run_step(j, step);
}

typedef struct {
    measures on_device;
    const int64_t *starts; /* by_row, on the host */
    int64_t room;          /* for products */
    int64_t first_row, end_row;
    bmx_sparse_step sorted; /* the products of those rows */
} expansion;

/* Leaves the products of the rows from `first_row` that fit, sorted, with flags summed in w2. */
static bmx_status sort_stretch(job *j, expansion *e, int64_t first_row) {
    const int64_t *starts = e->starts;
    bmx_sparse_step *sorted = &e->sorted;
    int64_t longest = 0, end = first_row;
    if (first_row == e->first_row)
        return BMX_OK;
    for (; end < j->call.a.rows && starts[end + 1] - starts[first_row] <= e->room; end++)
        longest = max(longest, starts[end + 1] - starts[end]);
    e->first_row = first_row;
    e->end_row = end;
    sorted->first = starts[first_row];
    sorted->items = starts[end] - sorted->first;
    sorted->step = true;
    bmx_sparse_step listing = *sorted;
    listing.kernel = KERNEL_expand_products;
    listing.work[2] = e->on_device.by_entry;
    TRY(run_step(j, listing));
    TRY(sort_keys(j, sorted, longest));
    sorted->kernel = KERNEL_flag_firsts;
    TRY(run_step(j, *sorted));
    return scan(j, sorted->work[2], sorted->items);
}

static bmx_status pass_over_rows(job *j, expansion *e, bool only_counts) {
    for (int64_t row = 0; row < j->call.a.rows; row = e->end_row) {
        TRY(sort_stretch(j, e, row));
        bmx_sparse_step step = e->sorted;
        step.kernel = only_counts ? KERNEL_count_firsts : KERNEL_sum_products;
        step.items = only_counts ? e->end_row - row : step.items;
        step.step = row;
        step.work[3] = e->on_device.lengths;
        TRY(run_step(j, step));
    }
    return BMX_OK;
}

/* No row has more products than B has entries, so the work arrays are bounded by the operands. */
static bmx_status multiply_by_expanding(job *j, const measures *m, int64_t *starts) {
    const int64_t rows = j->call.a.rows;
    expansion e = {*m, starts, .first_row = -1, .sorted.work[5] = m->by_row};
    TRY(read_words(j, m->by_row, 0, rows + 1, starts));
    const int64_t spare = min(pool_available(j->queue->device) / BYTES_PER_PRODUCT,
                              j->queue->device->info.largest_allocation / 16);
    e.room = min(starts[rows], min(spare, MAX_PRODUCTS_AT_ONCE));
    for (int64_t row = 0; row < rows; row++)
        e.room = max(e.room, starts[row + 1] - starts[row]);
    for (int at = 0; at < 5; at++)
        TRY(take_words(j, e.room + 1, &e.sorted.work[at]));
    TRY(pass_over_rows(j, &e, true));
    TRY(size_result(j, m->lengths, 1));
    return pass_over_rows(j, &e, false);
}

bmx_status multiply_sparse(job *j) {
    measures m;
    bmx_status status = try_vendor(j);
    if (status != BMX_ERR_UNSUPPORTED)
        return status;
    TRY(measure(j, &m));
    if (is_on_host(j) && accumulating_threads(j) > 0)
        return multiply_by_accumulating(j, m.lengths);
    int64_t *starts = malloc((size_t)(j->call.a.rows + 1) * sizeof *starts);
    status = starts ? multiply_by_expanding(j, &m, starts) : no_host_memory();
    free(starts);
    return status;
}
