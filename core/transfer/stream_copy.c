/* A core's copying is bound by the memory's latency, and memcpy on one column at a time keeps few
 * reads in flight. So this reads several pages at once, and fetches the next few meanwhile. */
#include "transfer/stream_copy.h"

#include "routine/host.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum { LINE = 64, STRETCH_BYTES = 4096, STRETCHES_AT_ONCE = 4, SHORTEST_COLUMN = 1024 };

/* Whole cache lines of the target, within a column. */
typedef struct {
    char *to;
    const char *from;
    int64_t bytes;
} stretch;

typedef struct {
    const bmx_operand *to, *from;
    int64_t next_col;
    stretch rest; /* of the column before that */
} cursor;

/* Copies the column's ragged ends, and gives what lies between them. */
static stretch start_column(const bmx_operand *to, const bmx_operand *from, int64_t col) {
    const int64_t first = first_row(from, col);
    const int64_t bytes = (end_row(from, col) - first) * size_of(from->type);
    if (bytes <= 0)
        return (stretch){0};
    char *target = host_address(to, first, col);
    const char *source = host_address(from, first, col);
    const int64_t head = min(bytes, (int64_t)(-(uintptr_t)target % LINE));
    const int64_t tail = (bytes - head) % LINE;
    memcpy(target, source, (size_t)head);
    memcpy(target + bytes - tail, source + bytes - tail, (size_t)tail);
    return (stretch){target + head, source + head, bytes - head - tail};
}

/* Empty at the end. */
static stretch next_stretch(cursor *c) {
    while (c->rest.bytes == 0 && c->next_col < c->from->cols)
        c->rest = start_column(c->to, c->from, c->next_col++);
    const stretch next = {c->rest.to, c->rest.from, min(c->rest.bytes, STRETCH_BYTES)};
    if (next.bytes > 0)
        c->rest =
            (stretch){next.to + next.bytes, next.from + next.bytes, c->rest.bytes - next.bytes};
    return next;
}

static void stream_line(char *to, const char *from) {
    __m128i parts[LINE / sizeof(__m128i)];
    for (int at = 0; at < COUNT_OF(parts); at++)
        parts[at] = _mm_loadu_si128((const __m128i_u *)from + at);
    for (int at = 0; at < COUNT_OF(parts); at++)
        _mm_stream_si128((__m128i *)to + at, parts[at]);
}

static void stream_columns(const bmx_operand *to, const bmx_operand *from) {
    cursor c = {.to = to, .from = from};
    stretch now[STRETCHES_AT_ONCE], next[STRETCHES_AT_ONCE] = {0};
    do {
        int64_t longest = 0;
        for (int at = 0; at < STRETCHES_AT_ONCE; at++) {
            now[at] = next[at];
            next[at] = next_stretch(&c);
            longest = max(longest, now[at].bytes);
        }
        for (int64_t offset = 0; offset < longest; offset += LINE)
            for (int at = 0; at < STRETCHES_AT_ONCE; at++) {
                if (offset < next[at].bytes)
                    _mm_prefetch(next[at].from + offset, _MM_HINT_T1);
                if (offset < now[at].bytes)
                    stream_line(now[at].to + offset, now[at].from + offset);
            }
    } while (next[0].bytes > 0);
    /* These stores are not ordered with the one that says that the copy is done. */
    _mm_sfence();
}

static bool has_long_columns(const bmx_operand *a) {
    return a->packing == BMX_DENSE && a->row_stride == 1 &&
           a->rows * size_of(a->type) >= SHORTEST_COLUMN;
}
#endif

void stream_copy(const bmx_operand *to, const bmx_operand *from) {
#ifdef __SSE2__
    if (has_long_columns(to) && has_long_columns(from)) {
        stream_columns(to, from);
        return;
    }
#endif
    copy_stored(to, from);
}
