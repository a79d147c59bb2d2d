/* Growing a matrix as it is read, and from one triangle to the whole. False means out of memory. */
#ifndef MARKET_EXPAND_H
#define MARKET_EXPAND_H

#include "market/market.h"

bool make_room(market_matrix *m, int64_t capacity);

/* Two entries that are each other's mirror image, in the order of the file; or twice -1. */
bool find_mirror_pair(const market_matrix *m, int64_t pair[2]);

bool expand_symmetry(market_matrix *m, market_symmetry symmetry);

#endif
