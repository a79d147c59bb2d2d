#include "market/header.h"

#include "base/numbers.h"
#include "market/decimal.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define EXAMPLE_BANNER "%%MatrixMarket matrix coordinate real general"

/* After market_field's own. The last two are not in the standard, but other programs write them. */
enum { FIELD_COMPLEX = MARKET_PATTERN + 1, FIELD_DOUBLE, FIELD_UNSIGNED };

typedef struct {
    const char *title, *advice, *names[7];
} choice;

static const choice objects = {"object", "matrix", {"matrix"}};
static const choice formats = {"format", "coordinate or array", {"coordinate", "array"}};
static const choice fields = {
    "field",
    "real, integer, complex or pattern",
    {"real", "integer", "pattern", "complex", "double", "unsigned-integer"}};
static const choice symmetries = {"symmetry",
                                  "general, symmetric, skew-symmetric or hermitian",
                                  {"general", "symmetric", "skew-symmetric", "hermitian"}};

static const char *banner_problem(const header *h) {
    if (h->field == MARKET_PATTERN && h->is_array)
        return "an array cannot be a pattern";
    if (h->field == MARKET_PATTERN && h->symmetry == MARKET_SKEW)
        return "a pattern has no signs, so it cannot be skew-symmetric";
    return NULL;
}

const char *header_problem(const header *h) {
    _Static_assert(MARKET_MAX_ROWS == 2147483647 && MARKET_MAX_ENTRIES == 8589934592,
                   "the messages state the limits");
    if (h->rows < 0 || h->cols < 0 || h->stored < 0)
        return "a size is negative";
    if (h->rows > MARKET_MAX_ROWS || h->cols > MARKET_MAX_ROWS)
        return "more rows or columns than the limit of 2147483647";
    if ((h->is_array ? h->rows * h->cols : h->stored) > MARKET_MAX_ENTRIES)
        return "more entries than the limit of 8589934592";
    if (h->symmetry != MARKET_GENERAL && h->rows != h->cols)
        return "a matrix that is not square must be general";
    return banner_problem(h);
}

/* Blank lines and comments may come first, and the banner may have lost a %. */
static bmx_status find_banner(lines *in) {
    for (;;) {
        TRY(next_line(in));
        if (!in->rest)
            return malformed(in, "the file ends with no banner, such as \"%s\"", EXAMPLE_BANNER);
        in->rest += strspn(in->rest, " \t");
        const bool is_comment = *in->rest == '%';
        in->rest += strspn(in->rest, "%");
        const char *word = next_word(in);
        if (word && strcasecmp(word, "MatrixMarket") == 0)
            return BMX_OK;
        /* Text copied from a web page has these. */
        if (word && strcasestr(word, "MatrixMarket\xc2\xa0") == word)
            return malformed(in, "the banner has a no-break space: replace each with a plain one");
        if (word && !is_comment)
            return malformed(in, "\"%s\" comes before any banner, such as \"%s\"", shown(word).text,
                             EXAMPLE_BANNER);
    }
}

static bmx_status read_choice(lines *in, const choice *among, int *chosen) {
    const char *word = next_word(in);
    if (!word)
        return malformed(in, "the banner lacks its %s: %s", among->title, among->advice);
    for (*chosen = 0; among->names[*chosen]; ++*chosen)
        if (strcasecmp(word, among->names[*chosen]) == 0)
            return BMX_OK;
    return malformed(in, "the banner's %s is \"%s\": it must be %s", among->title, shown(word).text,
                     among->advice);
}

/* Whatever the case and the punctuation. */
static bool is_spelling_of(const char *word, const char *name) {
    for (;; word++, name++) {
        while (ispunct((unsigned char)*word))
            word++;
        name += *name == '-';
        if (tolower((unsigned char)*word) != *name || !*name)
            return !*word && !*name;
    }
}

/* A wrong format or field shows in the count of numbers on a line. These would not show. */
static bool changes_meaning(const char *word) {
    static const char *const terms[] = {
        "general",   "symmetric",  "skew-symmetric", "hermitian",      "skew",
        "transpose", "transposed", "row-major",      "anti-symmetric", "skew-hermitian",
        "0-based",   "zero-based", "0-indexed",      "zero-indexed"};
    for (int at = 0; at < COUNT_OF(terms); at++)
        if (is_spelling_of(word, terms[at]))
            return true;
    return false;
}

/* Other readers ignore what follows the banner's five words, so files have remarks there. */
static bmx_status skip_remarks(lines *in, const char *symmetry) {
    int64_t size;
    int words = 0, sizes = 0;
    for (const char *word; (word = next_word(in)); words++) {
        if (changes_meaning(word) && !is_spelling_of(word, symmetry))
            return malformed(in,
                             "\"%s\" follows the banner's symmetry, %s, and would make it another "
                             "matrix: remove it, or put %% before it if it is only a remark",
                             shown(word).text, symmetry);
        sizes += parse_count(word, &size);
    }
    if (sizes == words && (sizes == 2 || sizes == 3))
        return malformed(in, "sizes follow the banner's symmetry: put them on a line of their own");
    return BMX_OK;
}

static bmx_status read_banner(lines *in, header *h) {
    int object, format, field, symmetry;
    TRY(find_banner(in));
    TRY(read_choice(in, &objects, &object));
    TRY(read_choice(in, &formats, &format));
    TRY(read_choice(in, &fields, &field));
    TRY(read_choice(in, &symmetries, &symmetry));
    TRY(skip_remarks(in, symmetries.names[symmetry]));
    *h = (header){.is_array = format == 1,
                  .is_complex = field == FIELD_COMPLEX,
                  .field = field == FIELD_UNSIGNED ? MARKET_INTEGER
                           : field < FIELD_COMPLEX ? (market_field)field
                                                   : MARKET_VALUES,
                  .symmetry = (market_symmetry)symmetry};
    return banner_problem(h) ? malformed(in, "%s", banner_problem(h)) : BMX_OK;
}

static bmx_status read_sizes(lines *in, header *h) {
    const char *form = h->is_array ? "an array's size line is \"rows columns\""
                                   : "a coordinate file's size line is \"rows columns entries\"";
    int64_t *sizes[] = {&h->rows, &h->cols, &h->stored};
    TRY(next_line_with_words(in));
    if (!in->rest)
        return malformed(in, "the file ends before its size line");
    for (int at = 0; at < (h->is_array ? 2 : 3); at++) {
        const char *word = next_word(in);
        if (!word)
            return malformed(in, "too few numbers: %s", form);
        if (!parse_count(word, sizes[at]))
            return malformed(in, "\"%s\" is not a size in plain digits: %s", shown(word).text,
                             form);
    }
    return next_word(in) ? malformed(in, "too many numbers: %s", form) : BMX_OK;
}

bmx_status read_header(lines *in, bmx_type type, header *h) {
    TRY(read_banner(in, h));
    if (h->is_complex && type && !is_complex(type))
        return malformed(in, "the file is complex, but a real type was asked for");
    TRY(read_sizes(in, h));
    if (header_problem(h))
        return malformed(in, "%s", header_problem(h));
    if (h->is_array && h->symmetry == MARKET_GENERAL)
        h->stored = h->rows * h->cols;
    else if (h->is_array)
        h->stored = h->rows * (h->rows + (h->symmetry == MARKET_SKEW ? -1 : 1)) / 2;
    return BMX_OK;
}

bool write_header(FILE *file, const header *h) {
    /* The standard allows "hermitian" only with "complex". */
    const bool is_plain_mirror = h->symmetry == MARKET_HERMITIAN && !h->is_complex;
    fprintf(file, "%%%%MatrixMarket matrix %s %s %s\n%" PRId64 " %" PRId64,
            formats.names[h->is_array], fields.names[h->is_complex ? FIELD_COMPLEX : (int)h->field],
            symmetries.names[is_plain_mirror ? MARKET_SYMMETRIC : h->symmetry], h->rows, h->cols);
    if (!h->is_array)
        fprintf(file, " %" PRId64, h->stored);
    fputc('\n', file);
    return !ferror(file);
}
