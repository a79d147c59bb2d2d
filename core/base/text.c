#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

static locale_t plain, unicode;

static void make_plain(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain);
    return plain;
}

static void make_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Loading the locale takes a lock that a child of fork would inherit, so ASCII does without. */
static size_t character_length(const char *text, size_t left) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (isascii(*text))
        return 1;
    pthread_once(&once, make_unicode);
    const locale_t before = uselocale(unicode);
    const size_t length = mbrlen(text, left, &(mbstate_t){0});
    uselocale(before);
    return length;
}

char *trim(char *text) {
    const char *start = text + strspn(text, " \t\r\n");
    size_t length = strlen(start);
    while (length > 0 && strchr(" \t\r\n", start[length - 1]))
        length--;
    memmove(text, start, length);
    text[length] = '\0';
    return text;
}

bool parse_size(const char *text, int64_t *size) {
    static const char units[] = "KMGT";
    char *rest;
    double value = strtod_l(text, &rest, plain_locale());
    if (rest == text)
        return false;
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*rest && strcasecmp(rest, "B") != 0) || !(value >= 0 && value < 0x1p62))
        return false;
    *size = (int64_t)value;
    return true;
}

void put_json_string(FILE *file, const char *text) {
    fputc('"', file);
    for (size_t left = strlen(text); left > 0;) {
        size_t length = character_length(text, left);
        if (length > left) {
            fputs("\\ufffd", file);
            length = 1;
        } else if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\') {
            fprintf(file, "\\u%04x", (unsigned)*text);
        } else {
            fwrite(text, 1, length, file);
        }
        text += length;
        left -= length;
    }
    fputc('"', file);
}
