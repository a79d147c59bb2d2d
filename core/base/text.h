/* Reading and writing numbers and strings, the same under any locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

/* Removes white space from both ends, in place. */
char *trim(char *text);

/* "1000", "512M", "1.5 GiB": a suffix is a power of 1024, in either case. */
bool parse_size(const char *text, int64_t *size);

/* For uselocale and strtod_l. */
locale_t plain_locale(void);

/* Moves past one character of UTF-8, or past one byte that starts none, for which it gives WEOF. */
wint_t next_character(const char **text);

/* With its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void put_json_string(FILE *file, const char *text);

#endif
