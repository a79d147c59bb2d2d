#include "market/expand.h"

#include "base/numbers.h"
#include "market/value.h"

#include <stdlib.h>

static bool resize_indices(int64_t **indices, size_t count) {
    int64_t *moved = reallocarray(*indices, count, sizeof *moved);
    if (moved)
        *indices = moved;
    return moved;
}

bool make_room(market_matrix *m, int64_t capacity) {
    const size_t count = (size_t)max(capacity, 1);
    void *moved = reallocarray(m->values, count, (size_t)size_of(m->type));
    if (!moved)
        return false;
    m->values = moved;
    return m->is_array || (resize_indices(&m->row, count) && resize_indices(&m->col, count));
}

typedef struct {
    int64_t place, at; /* a mirror image has the same place */
} folded;

static int by_place(const void *left, const void *right) {
    const folded *a = left, *b = right;
    const int64_t difference = a->place != b->place ? a->place - b->place : a->at - b->at;
    return (difference > 0) - (difference < 0);
}

static bool uses_both_triangles(const market_matrix *m) {
    bool has_lower = false, has_upper = false;
    for (int64_t at = 0; at < m->count; at++) {
        has_lower |= m->row[at] > m->col[at];
        has_upper |= m->row[at] < m->col[at];
    }
    return has_lower && has_upper;
}

bool find_mirror_pair(const market_matrix *m, int64_t pair[2]) {
    pair[0] = pair[1] = -1;
    if (!uses_both_triangles(m))
        return true;
    folded *all = reallocarray(NULL, (size_t)m->count, sizeof *all);
    if (!all)
        return false;
    for (int64_t at = 0; at < m->count; at++) {
        const int64_t row = m->row[at], col = m->col[at];
        all[at] = (folded){max(row, col) * m->cols + min(row, col), at};
    }
    qsort(all, (size_t)m->count, sizeof *all, by_place);
    for (const folded *f = all + 1; f < all + m->count; f++)
        if (f[-1].place == f->place && m->row[f[-1].at] != m->row[f->at] &&
            (pair[1] < 0 || f->at < pair[1])) {
            pair[0] = f[-1].at;
            pair[1] = f->at;
        }
    free(all);
    return true;
}

static bool expand_entries(market_matrix *m, market_symmetry symmetry) {
    const int64_t stored = m->count;
    int64_t whole = stored;
    for (int64_t at = 0; at < stored; at++)
        whole += m->row[at] != m->col[at];
    if (!make_room(m, whole))
        return false;
    for (int64_t at = 0; at < stored; at++)
        if (m->row[at] != m->col[at]) {
            m->row[m->count] = m->col[at];
            m->col[m->count] = m->row[at];
            set_value(m, m->count++, mirrored(value_at(m, at), m->type, symmetry));
        }
    return true;
}

/* In place and from the end: each value moves up, and so do its mirror image and the diagonal. */
static bool expand_array(market_matrix *m, market_symmetry symmetry) {
    const int64_t n = m->rows;
    if (!make_room(m, n * n))
        return false;
    for (int64_t col = n - 1, at = m->count; col >= 0; col--) {
        for (int64_t row = n - 1; row >= first_stored_row(col, symmetry); row--) {
            const value v = value_at(m, --at);
            set_value(m, col + row * n, mirrored(v, m->type, symmetry));
            set_value(m, row + col * n, v);
        }
        if (symmetry == MARKET_SKEW)
            set_value(m, col + col * n, (value){0});
    }
    m->count = n * n;
    return true;
}

bool expand_symmetry(market_matrix *m, market_symmetry symmetry) {
    return m->is_array ? expand_array(m, symmetry) : expand_entries(m, symmetry);
}
