/* Loading a sparse matrix, for those who have more to check of its header. */
#ifndef SPARSE_FILES_H
#define SPARSE_FILES_H

#include "market/market.h"

#include <blasmux/sparse.h>

/* As bmx_market_load_csr. `check` may be NULL. */
bmx_status load_csr(const char *path, bmx_type type, bmx_type index_type, const market_check *check,
                    bmx_csr **made);

/* The bytes of the matrix that load_csr would make. An array's zeros are no entries, so none of
 * its elements is counted. */
double csr_bytes(const market_matrix *promised, bmx_type index_type);

#endif
