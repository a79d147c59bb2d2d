#include "market/market.h"

#include "base/numbers.h"
#include "market/conventions.h"
#include "market/expand.h"
#include "market/header.h"
#include "market/value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024 };

typedef struct {
    lines in;
    header header;
    market_matrix *m;
    int64_t capacity;
    int64_t row, col;  /* of the entry being read */
    int64_t *lines_of; /* each entry's line, if the file could give both triangles */
} reader;

static bmx_status out_of_memory(const reader *r) {
    return fail_in(r->in.path, r->in.number, BMX_ERR_OUT_OF_MEMORY,
                   "out of memory after %" PRId64 " of %" PRId64 " entries", r->m->count,
                   r->header.stored);
}

/* The header's promise only ever lowers the size. */
static bmx_status grow(reader *r) {
    r->capacity = min(max(2 * r->capacity, FIRST_CAPACITY), max(r->header.stored, 1));
    if (!r->header.is_array && r->header.symmetry != MARKET_GENERAL) {
        int64_t *moved = reallocarray(r->lines_of, (size_t)r->capacity, sizeof *moved);
        if (!moved)
            return out_of_memory(r);
        r->lines_of = moved;
    }
    return make_room(r->m, r->capacity) ? BMX_OK : out_of_memory(r);
}

static const char *entry_form(const header *h) {
    if (h->is_array)
        return h->is_complex ? "real imaginary" : "value";
    if (h->field == MARKET_PATTERN)
        return "row column";
    return h->is_complex ? "row column real imaginary" : "row column value";
}

static bmx_status take_word(reader *r, const char **word) {
    *word = next_word(&r->in);
    if (!*word)
        return malformed(&r->in, "too few numbers: each line of this file must be \"%s\"",
                         entry_form(&r->header));
    return BMX_OK;
}

static bmx_status read_index(reader *r, const char *name, int64_t size, int64_t *index) {
    const char *word;
    TRY(take_word(r, &word));
    if (!parse_count(word, index))
        return malformed(&r->in, "%s \"%s\" is not an index in plain digits", name,
                         shown(word).text);
    if (*index < 1)
        return malformed(&r->in, "%s %s is out of range: indices count from 1", name,
                         shown(word).text);
    if (*index > size)
        return malformed(&r->in, "%s %s is out of range: the size line gives %" PRId64, name,
                         shown(word).text, size);
    --*index;
    return BMX_OK;
}

static bmx_status read_part(reader *r, real_bits *bits) {
    const char *word;
    TRY(take_word(r, &word));
    const bool is_wide = is_double(r->m->type);
    const char *precision = is_wide ? "double" : "single";
    switch ((r->header.field == MARKET_INTEGER ? parse_whole : parse_real)(word, is_wide, bits)) {
    case PARSED:
        return BMX_OK;
    case TOO_LONG:
        return malformed(&r->in, "a number is longer than the limit of %d characters",
                         MARKET_LONGEST_NUMBER);
    case OVERFLOWS:
        return malformed(&r->in, "%s overflows %s precision", shown(word).text, precision);
    case NOT_WHOLE:
        return malformed(&r->in, "%s is not an integer, as the banner promises", shown(word).text);
    case NOT_EXACT:
        return malformed(&r->in, "the integer %s cannot be held exactly in %s precision",
                         shown(word).text, precision);
    default:
        return malformed(&r->in, "\"%s\" is not a number%s", shown(word).text,
                         strchr(word, ',') ? ": write a decimal comma as a point, and use no comma "
                                             "between digits or numbers"
                                           : "");
    }
}

static bmx_status read_entry(reader *r, value *v) {
    const header *h = &r->header;
    if (!h->is_array) {
        TRY(read_index(r, "row", h->rows, &r->row));
        TRY(read_index(r, "column", h->cols, &r->col));
    }
    *v = value_one(r->m->type);
    if (h->field != MARKET_PATTERN)
        TRY(read_part(r, &v->real));
    if (h->is_complex)
        TRY(read_part(r, &v->imaginary));
    const char *extra = next_word(&r->in);
    if (extra)
        return malformed(&r->in, "\"%s\" is one too many: each line of this file must be \"%s\"",
                         shown(extra).text, entry_form(h));
    const char *problem = r->row == r->col ? diagonal_problem(*v, r->m->type, h->symmetry) : NULL;
    return problem ? malformed(&r->in, "%s", problem) : BMX_OK;
}

static void keep_entry(reader *r, value v) {
    market_matrix *m = r->m;
    if (r->lines_of)
        r->lines_of[m->count] = r->in.number;
    if (!m->is_array) {
        m->row[m->count] = r->row;
        m->col[m->count] = r->col;
    } else if (++r->row == m->rows) {
        r->row = first_stored_row(++r->col, r->header.symmetry);
    }
    set_value(m, m->count++, v);
}

static bmx_status read_entries(reader *r) {
    const int64_t promised = r->header.stored;
    r->row = first_stored_row(0, r->header.symmetry);
    TRY(grow(r));
    while (r->m->count < promised) {
        value v;
        TRY(next_line_with_words(&r->in));
        if (!r->in.rest)
            return malformed(&r->in, "too few entries: the file ends after %" PRId64 " of %" PRId64,
                             r->m->count, promised);
        TRY(read_entry(r, &v));
        if (r->m->count == r->capacity)
            TRY(grow(r));
        keep_entry(r, v);
    }
    /* Reading to the end also checks gzip's checksum. */
    TRY(next_line_with_words(&r->in));
    if (r->in.rest)
        return malformed(&r->in, "too many entries: \"%s\" follows the %" PRId64 " of the header",
                         shown(r->in.rest).text, promised);
    return BMX_OK;
}

static bmx_status refuse_both_triangles(const reader *r) {
    int64_t pair[2];
    if (!find_mirror_pair(r->m, pair))
        return out_of_memory(r);
    if (pair[0] < 0)
        return BMX_OK;
    return fail_in(r->in.path, r->lines_of[pair[1]], BMX_ERR_FILE,
                   "entry (%" PRId64 ", %" PRId64 ") mirrors that on line %" PRId64
                   " and would count twice: a file with both triangles must say \"general\"",
                   r->m->row[pair[1]] + 1, r->m->col[pair[1]] + 1, r->lines_of[pair[0]]);
}

static bmx_status check_promise(const reader *r, const market_check *check) {
    const header *h = &r->header;
    market_matrix promised = *r->m;
    const int64_t mirrored = h->symmetry == MARKET_GENERAL ? 0 : max(0, h->stored - h->rows);
    promised.count = h->is_array ? h->rows * h->cols : h->stored + mirrored;
    const bmx_status status = check->check(&promised, check->data);
    if (status != BMX_OK)
        locate_error(r->in.path, r->in.number);
    return status;
}

static bmx_status read_matrix(reader *r, const char *path, bmx_type type,
                              const market_check *check) {
    const header *h = &r->header;
    TRY(open_lines(&r->in, path));
    TRY(read_header(&r->in, type, &r->header));
    const bmx_type natural = h->is_complex ? BMX_CF64 : BMX_F64;
    *r->m = (market_matrix){
        .rows = h->rows, .cols = h->cols, .type = type ? type : natural, .is_array = h->is_array};
    if (check)
        TRY(check_promise(r, check));
    TRY(read_entries(r));
    if (r->lines_of)
        TRY(refuse_both_triangles(r));
    free(r->lines_of);
    r->lines_of = NULL;
    if (h->symmetry != MARKET_GENERAL && !expand_symmetry(r->m, h->symmetry))
        return out_of_memory(r);
    return BMX_OK;
}

bmx_status market_read(const char *path, bmx_type type, market_matrix *m) {
    return market_read_checked(path, type, NULL, m);
}

bmx_status market_read_checked(const char *path, bmx_type type, const market_check *check,
                               market_matrix *m) {
    *m = (market_matrix){0};
    if (type && !is_floating(type))
        return fail_in(path, 0, BMX_ERR_ARGUMENT, "type %d is not real or complex", type);
    reader r = {.m = m};
    const conventions before = use_plain_conventions();
    const bmx_status status = read_matrix(&r, path, type, check);
    restore_conventions(&before);
    close_lines(&r.in);
    free(r.lines_of);
    if (status != BMX_OK)
        market_free(m);
    return status;
}

void market_free(market_matrix *m) {
    free(m->row);
    free(m->col);
    free(m->values);
    *m = (market_matrix){0};
}
