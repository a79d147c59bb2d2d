/* Reading and writing numbers and strings, the same under any locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Removes white space from both ends, in place. */
char *trim(char *text);

/* "1000", "512M", "1.5 GiB": a suffix is a power of 1024, in either case. */
bool parse_size(const char *text, int64_t *size);

/* For uselocale and strtod_l. */
locale_t plain_locale(void);

/* With its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void put_json_string(FILE *file, const char *text);
/* Escaped. A byte that is not UTF-8, or a character that XML forbids, becomes U+FFFD. */
void put_xml_text(FILE *file, const char *text);

#endif
