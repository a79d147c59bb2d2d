/* Streams that pass through zlib, which is loaded when the first is opened. */
#ifndef MARKET_GZIP_H
#define MARKET_GZIP_H

#include <stdio.h>

enum { GZIP_FIRST_BYTE = 0x1f };

/* NULL, with errno set, on failure. Closing the result leaves `packed` open. */
FILE *gzip_reader(FILE *packed);
FILE *gzip_writer(FILE *packed);

/* strerror, which also knows what these streams mean by their codes. */
const char *stream_problem(int code);

#endif
