/* Whether a matrix would read back bit for bit, before anything is written. */
#ifndef MARKET_CHECK_H
#define MARKET_CHECK_H

#include "market/header.h"

typedef struct {
    int64_t row, col;
} position;

static inline position position_of(const market_matrix *m, int64_t at) {
    return m->is_array ? (position){at % m->rows, at / m->rows}
                       : (position){m->row[at], m->col[at]};
}

/* Whether the file holds this element, or leaves it to the symmetry. */
bool is_stored(const header *h, position p);

/* Gives the file's header. The message of a refusal lacks the path. */
bmx_status check_matrix(const market_matrix *m, market_field field, market_symmetry symmetry,
                        header *h);

#endif
