/* Whether two views of one storage share an element. Cheap tests settle the usual cases. */
#include "mat/storage.h"

#include <stdlib.h>

/* A range along the storage's runs, and one across them. */
typedef struct {
    int64_t low[2], high[2];
} box;

static box box_of(const bmx_operand *a, int64_t ld) {
    box b = {{INT64_MAX, INT64_MAX}, {0, 0}};
    for (int corner = 0; corner < 4; corner++) {
        const int64_t index =
            index_of(a, corner & 1 ? a->rows - 1 : 0, corner & 2 ? a->cols - 1 : 0);
        const int64_t place[] = {index % ld, index / ld};
        for (int axis = 0; axis < 2; axis++) {
            b.low[axis] = min(b.low[axis], place[axis]);
            b.high[axis] = max(b.high[axis], place[axis]);
        }
    }
    return b;
}

static bool fills(const bmx_operand *a, const box *b) {
    return a->structure == BMX_GENERAL &&
           a->rows * a->cols == (b->high[0] - b->low[0] + 1) * (b->high[1] - b->low[1] + 1);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? magnitude(a) : common_divisor(b, a % b);
}

static int64_t spacing_of(const bmx_operand *a) {
    return common_divisor(
        common_divisor(a->rows > 1 ? a->row_stride : 0, a->cols > 1 ? a->col_stride : 0),
        a->batch_stride);
}

/* Whether one of the view's elements between the two indices is marked. If `marks_more`, it marks
 * them as it goes. */
static bool mark(bmx_operand a, int64_t lowest, int64_t highest, uint8_t *marks, bool marks_more) {
    if (runs_by_rows(&a))
        a = transposed(a);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = first_row(&a, j); i < end_row(&a, j); i++) {
            const int64_t at = index_of(&a, i, j) - lowest;
            if (at < 0 || at > highest - lowest || (i == j && a.diag == BMX_UNIT))
                continue;
            if (marks[at / 8] >> at % 8 & 1)
                return true;
            marks[at / 8] |= (uint8_t)(marks_more << at % 8);
        }
    return false;
}

static bool mark_members(bmx_operand a, int64_t lowest, int64_t highest, uint8_t *marks,
                         bool marks_more) {
    for (int64_t member = 0; member == 0 || (a.batch_stride && member < a.batch_count); member++) {
        if (mark(a, lowest, highest, marks, marks_more))
            return true;
        a.offset += a.batch_stride;
    }
    return false;
}

/* Members that lie one after another, or side by side within the runs of their storage. */
static bool are_plainly_apart(const bmx_operand *batch) {
    const bmx_operand a = runs_by_rows(batch) ? transposed(*batch) : *batch;
    const int64_t run = (a.rows - 1) * magnitude(a.row_stride), step = magnitude(a.col_stride);
    return a.batch_stride > run + (a.cols - 1) * step ||
           (a.batch_stride > run && run + (a.batch_count - 1) * a.batch_stride < step);
}

typedef enum { APART, OVERLAPPING, UNKNOWN } finding;

static finding compare_boxes(const storage *s, const bmx_operand *a, const bmx_operand *b) {
    if (a->packing != BMX_DENSE || b->packing != BMX_DENSE)
        return UNKNOWN;
    const int64_t ld = max(s->whole.row_stride, s->whole.col_stride);
    /* Members that are whole runs apart have the first one's range along the runs. */
    if (a->batch_stride % ld || b->batch_stride % ld)
        return UNKNOWN;
    const box first = box_of(a, ld), second = box_of(b, ld);
    const int64_t spacing = common_divisor(spacing_of(a), spacing_of(b));
    if (first.low[0] > second.high[0] || second.low[0] > first.high[0] ||
        (spacing > 1 && (a->offset - b->offset) % spacing != 0))
        return APART;
    const bool meet = first.low[1] <= second.high[1] && second.low[1] <= first.high[1];
    return meet && fills(a, &first) && fills(b, &second) ? OVERLAPPING : UNKNOWN;
}

bmx_status find_overlap(const storage *s, const bmx_operand *a, const bmx_operand *b,
                        bool *overlap) {
    int64_t lowest[2], highest[2];
    *overlap = false;
    if (is_empty(a) || (b && is_empty(b)))
        return BMX_OK;
    if (!b && are_plainly_apart(a))
        return BMX_OK;
    index_range(a, &lowest[0], &highest[0]);
    index_range(b ? b : a, &lowest[1], &highest[1]);
    const int64_t low = max(lowest[0], lowest[1]), high = min(highest[0], highest[1]);
    const finding found = low > high             ? APART
                          : b                    ? compare_boxes(s, a, b)
                          : a->batch_stride == 0 ? OVERLAPPING
                                                 : UNKNOWN;
    *overlap = found == OVERLAPPING;
    if (found != UNKNOWN)
        return BMX_OK;
    uint8_t *marks = calloc((size_t)((high - low) / 8 + 1), 1);
    if (!marks)
        return no_host_memory();
    *overlap = mark_members(*a, low, high, marks, true) ||
               (b && mark_members(*b, low, high, marks, false));
    free(marks);
    return BMX_OK;
}
