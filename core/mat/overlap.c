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
            b.low[axis] = least(b.low[axis], place[axis]);
            b.high[axis] = most(b.high[axis], place[axis]);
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
    return common_divisor(a->rows > 1 ? a->row_stride : 0, a->cols > 1 ? a->col_stride : 0);
}

/* Marks the view's elements between the two indices. True if one was marked already. */
static bool mark(bmx_operand a, int64_t lowest, int64_t highest, uint8_t *marks) {
    if (runs_by_rows(&a))
        a = transposed(a);
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = first_row(&a, j); i < end_row(&a, j); i++) {
            const int64_t at = index_of(&a, i, j) - lowest;
            if (at < 0 || at > highest - lowest || (i == j && a.diag == BMX_UNIT))
                continue;
            if (marks[at / 8] >> at % 8 & 1)
                return true;
            marks[at / 8] |= (uint8_t)(1 << at % 8);
        }
    return false;
}

bmx_status find_overlap(const storage *s, const bmx_operand *a, const bmx_operand *b,
                        bool *overlap) {
    int64_t lowest[2], highest[2];
    *overlap = false;
    if (is_empty(a) || is_empty(b))
        return BMX_OK;
    index_range(a, &lowest[0], &highest[0]);
    index_range(b, &lowest[1], &highest[1]);
    const int64_t low = most(lowest[0], lowest[1]), high = least(highest[0], highest[1]);
    if (low > high)
        return BMX_OK;
    if (a->packing == BMX_DENSE && b->packing == BMX_DENSE) {
        const int64_t ld = most(s->whole.row_stride, s->whole.col_stride);
        const box first = box_of(a, ld), second = box_of(b, ld);
        const int64_t spacing = common_divisor(spacing_of(a), spacing_of(b));
        if (first.low[0] > second.high[0] || second.low[0] > first.high[0] ||
            (spacing > 1 && (a->offset - b->offset) % spacing != 0))
            return BMX_OK;
        *overlap = fills(a, &first) && fills(b, &second) && first.low[1] <= second.high[1] &&
                   second.low[1] <= first.high[1];
        if (*overlap)
            return BMX_OK;
    }
    uint8_t *marks = calloc((size_t)((high - low) / 8 + 1), 1);
    if (!marks)
        return fail(BMX_ERR_OUT_OF_MEMORY, "no host memory to check two views for overlap");
    *overlap = mark(*a, low, high, marks) || mark(*b, low, high, marks);
    free(marks);
    return BMX_OK;
}
