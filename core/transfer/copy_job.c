#include "transfer/copy_job.h"

#include "base/crowd.h"
#include "base/ranks.h"
#include "guest/mappings.h"
#include "routine/host.h"
#include "transfer/stream_copy.h"

#include <math.h>

/* More threads than this only compete for the memory bus. */
enum { MAX_WORKERS = 14, PIECE_BYTES = 128 * 1024, MIN_HUGE_PAGES = 8 };
/* Threads that meet in a fresh huge page would each clear one. */
enum { MAX_PIECES = 64 };

/* 0 where the program's own calls fill the cores. */
static int64_t workers(void) {
    static atomic_int cores;
    if (!cores)
        cores = usable_cores();
    return crowd_size() > max(1, cores / 2) ? 0 : min(cores - 1 - cores / 12, MAX_WORKERS);
}

static void copy_piece(const void *context, int64_t piece) {
    const copy_job *copy = context;
    const bmx_operand *from = &copy->from;
    const int64_t pieces = copy->job.pieces;
    const bool cuts_columns = from->cols >= pieces;
    const int64_t length = cuts_columns ? from->cols : from->rows;
    const int64_t start = length * piece / pieces, size = length * (piece + 1) / pieces - start;
    const int64_t row = cuts_columns ? 0 : start, rows = cuts_columns ? from->rows : size;
    const int64_t col = cuts_columns ? start : 0, cols = cuts_columns ? size : from->cols;
    const bmx_operand target = block_of(copy->to, row, col, rows, cols);
    const bmx_operand source = block_of(*from, row, col, rows, cols);
    stream_copy(&target, &source);
}

void post_copy(copy_job *copy) {
    const double bytes = stored_elements(&copy->from) * (double)size_of(copy->from.type);
    const int64_t pieces = min(lround(bytes / PIECE_BYTES), MAX_PIECES), helpers = workers();
    /* To wake the workers takes the cores from the CPU library, which one piece does not repay. */
    if (pieces > 1 && helpers > 0)
        post_job(&copy->job, copy_piece, copy, pieces, helpers);
    else
        (pieces > 0 ? stream_copy : copy_stored)(&copy->to, &copy->from);
}

static char *page_of(const copy_job *copy, int64_t piece) {
    return (char *)copy->from.buffer + piece * HUGE_PAGE;
}

static void populate_page(const void *copy, int64_t piece) {
    populate_huge_page(page_of(copy, piece));
}

void post_paging(copy_job *copy) {
    const bmx_operand *c = &copy->to;
    int64_t lowest, highest;
    index_range(c, &lowest, &highest);
    const int64_t pages = (highest - lowest) * size_of(c->type) / HUGE_PAGE - 1;
    /* Pages that are mostly padding are not ours to ask for. */
    if (pages < MIN_HUGE_PAGES || stored_elements(c) < 0.9 * (double)(highest - lowest))
        return;
    char *start = (char *)c->buffer + lowest * size_of(c->type);
    copy->from.buffer = start + (HUGE_PAGE - (uintptr_t)start % HUGE_PAGE);
    if (lacks_page(page_of(copy, pages / 2)))
        post_job(&copy->job, populate_page, copy, pages, workers());
}
