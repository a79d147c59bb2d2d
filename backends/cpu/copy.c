#include "cpu/copy.h"

#include "cpu/threads.h"

#include <string.h>
#include <time.h>

/* More threads than this only compete for the memory bus. */
enum { MAX_THREADS = 15, MIN_PIECE = 512, MIN_LENGTH = 4 * MIN_PIECE, LINE = 64 };
/* Threads take as long to wake as a column takes to copy, and then spin. So they serve a series of
 * copies with next to nothing in between, or a very long one. */
enum { MIN_SERIES = 4, MIN_LENGTH_ALONE = 1 << 16, MAX_GAP_NANOSECONDS = 20000 };
/* To hand out a column costs microseconds, so the first ones are timed on one thread. A window has
 * as many as share a cache line, and the first window finds the caches cold. */
enum { MIN_COLUMN_NANOSECONDS = 7000, WINDOW = 8, TIMED_COLUMNS = 2 * WINDOW };
/* Pages are asked for once so much has been filled, and then a few times as much as that. */
enum { PAGE = 4096, MIN_FILLED = 2 << 20, LOOK_AHEAD = 4, MAX_AHEAD = 64 << 20 };

typedef struct {
    char *to;
    const char *from;
    int64_t to_step, from_step, size; /* in bytes */
    int64_t length, pieces;
} strided_copy;

/* Inlined with a constant size, so that each element is one move. */
static inline void move_elements(strided_copy c, int64_t first, int64_t end, size_t size) {
    for (int64_t at = first; at < end; at++)
        memcpy(c.to + at * c.to_step, c.from + at * c.from_step, size);
}

/* The next column's elements lie in the same cache lines and pages, and go to the same thread. */
static void copy_piece(const void *context, int64_t piece) {
    const strided_copy *c = context;
    const int64_t first = c->length * piece / c->pieces, end = c->length * (piece + 1) / c->pieces;
    if (c->size == 4)
        move_elements(*c, first, end, 4);
    else if (c->size == 8)
        move_elements(*c, first, end, 8);
    else
        move_elements(*c, first, end, 16);
}

/* If not, the result may depend on the order, which stays the library's. */
static bool are_apart(const strided_copy *c) {
    const uintptr_t to = (uintptr_t)c->to, from = (uintptr_t)c->from;
    return to + (uintptr_t)((c->length - 1) * c->to_step + c->size) <= from ||
           from + (uintptr_t)((c->length - 1) * c->from_step + c->size) <= to;
}

static int64_t nanoseconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t threads_of(const bmx_device *library) {
    const int threads = library_threads(library);
    return least(threads - threads / 12, MAX_THREADS);
}

/* Columns that are gathered one after another into a new array spend most of their time on page
 * faults, which are far quicker side by side. The source's step tells how many may follow. */
static void page_ahead(const strided_copy *c, int64_t threads) {
    static _Thread_local struct {
        uintptr_t to, next;     /* its target, and the source of the column after it */
        int64_t columns, paged; /* so far; the second in bytes */
    } last;
    const int64_t bytes = c->length * c->size, pitch = (int64_t)((uintptr_t)c->to - last.to);
    const bool goes_on = c->to_step == c->size && (uintptr_t)c->from == last.next &&
                         bytes <= pitch && pitch < 2 * bytes;
    last.to = (uintptr_t)c->to;
    last.next = (uintptr_t)(c->from + c->size);
    last.columns = goes_on ? last.columns + 1 : 0;
    last.paged = goes_on ? last.paged : MIN_FILLED;
    const int64_t filled = last.columns * pitch;
    if (filled < last.paged)
        return;
    const int64_t left = (c->from_step / c->size - last.columns - 1) * pitch + bytes;
    const int64_t ahead = least(least(LOOK_AHEAD * filled, MAX_AHEAD), left);
    services->populate_ahead(c->to, ahead, threads);
    last.paged = filled + ahead;
}

/* The first row that is scattered into a new array meets all its pages. */
static bool meets_new_pages(const strided_copy *c) {
    return c->to_step >= PAGE && services->lacks_page(c->to + c->length / 2 * c->to_step);
}

/* The first columns of the latest shape, on one thread. */
typedef struct {
    int64_t length, to_step, from_step;
    int64_t columns, nanoseconds[TIMED_COLUMNS / WINDOW];
} timing;

static timing *timing_for(const strided_copy *c) {
    static _Thread_local timing t;
    if (t.length != c->length || t.to_step != c->to_step || t.from_step != c->from_step)
        t = (timing){c->length, c->to_step, c->from_step, .columns = 0};
    return &t;
}

static bool is_quick_alone(const timing *t) {
    return t->columns == TIMED_COLUMNS &&
           least(t->nanoseconds[0], t->nanoseconds[1]) < (int64_t)WINDOW * MIN_COLUMN_NANOSECONDS;
}

bool copy_on_threads(const bmx_device *library, const bmx_args *args) {
    static _Thread_local struct { int64_t ended, length; } series;
    if (args->routine != BMX_COPY || args->n < MIN_LENGTH)
        return false;
    const int64_t size = size_of(args->type), threads = threads_of(library);
    strided_copy c = {argument_address(args, BMX_C),
                      argument_address(args, BMX_A),
                      args->operand[BMX_C].ld * size,
                      args->operand[BMX_A].ld * size,
                      size,
                      args->n,
                      least(args->n / MIN_PIECE, threads)};
    if (c.pieces < 2 || (c.to_step < LINE && c.from_step < LINE) || !are_apart(&c))
        return false;
    timing *alone = timing_for(&c);
    if (is_quick_alone(alone))
        return false;
    const int64_t start = nanoseconds_now();
    const bool is_timed = alone->columns < TIMED_COLUMNS;
    series.length = start - series.ended < MAX_GAP_NANOSECONDS ? series.length + 1 : 1;
    if ((is_timed || series.length < MIN_SERIES) && c.length < MIN_LENGTH_ALONE &&
        !meets_new_pages(&c))
        c.pieces = 1;
    page_ahead(&c, threads);
    services->parallel_for(copy_piece, &c, c.pieces);
    series.ended = nanoseconds_now();
    if (is_timed && c.pieces == 1)
        alone->nanoseconds[alone->columns++ / WINDOW] += series.ended - start;
    return true;
}
