/* The banner and the size line. */
#ifndef MARKET_HEADER_H
#define MARKET_HEADER_H

#include "market/lines.h"
#include "market/market.h"

typedef struct {
    bool is_array, is_complex;
    market_field field;
    market_symmetry symmetry;
    int64_t rows, cols;
    int64_t stored; /* entries in the file; the size line of an array does not give them */
} header;

/* Why no file can have this header, or NULL. An array's `stored` is not looked at. */
const char *header_problem(const header *h);

/* A complex file is refused for a real `type`. */
bmx_status read_header(lines *in, bmx_type type, header *h);
bool write_header(FILE *file, const header *h);

#endif
