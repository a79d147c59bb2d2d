/* A text file, plain or gzipped, as numbered lines of words. It is read once, from the start. */
#ifndef MARKET_LINES_H
#define MARKET_LINES_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *path;
    int64_t number; /* of the current line, from 1 */
    char *rest;     /* what has not been taken of the current line; NULL after the last */
    FILE *file, *text;
    char *buffer, *next, *end;
    int problem; /* an errno, held back until the lines before it have been given */
    bool is_drained, is_after_return;
} lines;

/* Call close_lines even after a failure. */
bmx_status open_lines(lines *in, const char *path);
void close_lines(lines *in);

bmx_status next_line(lines *in);
/* Passes over blank lines and comments. */
bmx_status next_line_with_words(lines *in);

/* NULL at the end of the line, or at a word that starts a comment with %. */
const char *next_word(lines *in);

/* A word as a message can show it: shortened, and with what is not printable ASCII in hex. */
typedef struct {
    char text[64];
} shown_word;
shown_word shown(const char *word);

/* Puts the file and the line, unless that is 0, before a failure's message. */
void locate_error(const char *path, int64_t line);

#define fail_in(path, line, status, ...)                                                           \
    (set_error((status), __VA_ARGS__), locate_error((path), (line)), (status))
#define malformed(in, ...) fail_in((in)->path, (in)->number, BMX_ERR_FILE, __VA_ARGS__)

/* For an errno. */
bmx_status stream_failure(const char *path, int64_t line, const char *action, int code);

#endif
