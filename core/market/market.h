/* Matrix Market files, read and written. */
#ifndef MARKET_MARKET_H
#define MARKET_MARKET_H

#include <blasmux/base.h>

#include <stdbool.h>

#define MARKET_MAX_ROWS INT64_C(2147483647)   /* and columns */
#define MARKET_MAX_ENTRIES (INT64_C(1) << 33) /* on the size line, or an array's rows * cols */
enum { MARKET_LONGEST_LINE = 1 << 20, MARKET_LONGEST_NUMBER = 2000 }; /* in bytes */

typedef struct {
    int64_t rows, cols, count;
    bmx_type type;      /* BMX_F32, F64, CF32 or CF64 */
    int64_t *row, *col; /* from 0; both NULL for an array, whose values lie by columns */
    void *values;
    bool is_array;
} market_matrix;

/* `type` 0 gives BMX_F64, or BMX_CF64 for a complex file. A complex file is refused for a real
 * type. Symmetry is expanded; duplicates and explicit zeros are kept, in any order. After a failure
 * `m` is empty. */
bmx_status market_read(const char *path, bmx_type type, market_matrix *m);

/* Sees the header before any entry is read, as a matrix with no arrays. Its count is the fewest
 * entries that the file can give once its symmetry is expanded. A failure gets the header's line.
 */
typedef struct {
    bmx_status (*check)(const market_matrix *promised, const void *data);
    const void *data;
} market_check;

bmx_status market_read_checked(const char *path, bmx_type type, const market_check *check,
                               market_matrix *m);
void market_free(market_matrix *m);

/* MARKET_VALUES is real or complex, by the type. */
typedef enum { MARKET_VALUES, MARKET_INTEGER, MARKET_PATTERN } market_field;
typedef enum { MARKET_GENERAL, MARKET_SYMMETRIC, MARKET_SKEW, MARKET_HERMITIAN } market_symmetry;

/* `m` holds the whole matrix; coordinate entries are sorted by row, then column, with no
 * duplicates. A field or symmetry with which it would not read back bit for bit is refused, naming
 * the element. A path ending in .gz is compressed. */
bmx_status market_write(const char *path, const market_matrix *m, market_field field,
                        market_symmetry symmetry);

#endif
