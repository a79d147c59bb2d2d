/* One element of any of the four types, and what a symmetry makes of it. */
#ifndef MARKET_VALUE_H
#define MARKET_VALUE_H

#include "market/decimal.h"
#include "market/market.h"

typedef struct {
    real_bits real, imaginary; /* the second is 0 for a real type */
} value;

value value_at(const market_matrix *m, int64_t at);
void set_value(market_matrix *m, int64_t at, value v);

/* What an entry of a pattern stands for. */
value value_one(bmx_type type);

/* The element across the diagonal. A zero that is negated becomes +0, as in 0 - x. */
value mirrored(value v, bmx_type type, market_symmetry symmetry);

/* The rule that `v` would break on the diagonal, or NULL. */
const char *diagonal_problem(value v, bmx_type type, market_symmetry symmetry);

/* An array's file holds each column from this row down. */
static inline int64_t first_stored_row(int64_t col, market_symmetry symmetry) {
    return symmetry == MARKET_GENERAL ? 0 : col + (symmetry == MARKET_SKEW);
}

#endif
