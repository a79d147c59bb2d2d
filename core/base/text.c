#include "base/text.h"

#include "base/scoped.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_CHARACTER = 0x10FFFF, MAX_CHARACTER_BYTES = 4 };

static locale_t plain, unicode;

static void make_plain(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t plain_locale(void) {
    ONCE(make_plain);
    return plain;
}

static void make_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

wint_t next_character(const char **text) {
    wchar_t character = 0;
    /* Loading the locale takes a lock that a child of fork would inherit, so ASCII does without. */
    if (isascii(**text))
        return (wint_t)(*(*text)++);
    ONCE(make_unicode);
    const locale_t before = uselocale(unicode);
    const size_t left = strnlen(*text, MAX_CHARACTER_BYTES);
    const size_t length = mbrtowc(&character, *text, left, &(mbstate_t){0});
    uselocale(before);
    /* glibc also decodes numbers past the end of Unicode. */
    const bool is_valid = length <= left && character <= MAX_CHARACTER;
    *text += is_valid ? length : 1;
    return is_valid ? (wint_t)character : WEOF;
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
    for (const char *start = text; *text; start = text) {
        const wint_t c = next_character(&text);
        if (c == WEOF || c < ' ' || c == '"' || c == '\\')
            fprintf(file, "\\u%04x", c == WEOF ? REPLACEMENT_CHARACTER : c);
        else
            fwrite(start, 1, (size_t)(text - start), file);
    }
    fputc('"', file);
}
