#include "market/check.h"

#include "base/numbers.h"
#include "market/value.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    char text[2 * sizeof(spelling) + 8];
} shown_value;

static shown_value show(value v, bmx_type type) {
    shown_value out;
    const spelling real = spell_real(v.real, is_double(type));
    const spelling imaginary = spell_real(v.imaginary, is_double(type));
    if (is_complex(type))
        snprintf(out.text, sizeof out.text, "%s%s%si", real.text, *imaginary.text == '-' ? "" : "+",
                 imaginary.text);
    else
        snprintf(out.text, sizeof out.text, "%s", real.text);
    return out;
}

static bmx_status refuse(const market_matrix *m, int64_t at, const char *reason) {
    const position p = position_of(m, at);
    return fail(BMX_ERR_ARGUMENT,
                "element (%" PRId64 ", %" PRId64 "), counting from 0, is %s, but %s", p.row, p.col,
                show(value_at(m, at), m->type).text, reason);
}

static bool is_same(value a, value b) {
    return a.real == b.real && a.imaginary == b.imaginary;
}

static bool is_before(position a, position b) {
    return a.row != b.row ? a.row < b.row : a.col < b.col;
}

/* -1 if there is no such entry. */
static int64_t find(const market_matrix *m, position p) {
    if (m->is_array)
        return p.row + p.col * m->rows;
    int64_t low = 0, high = m->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (is_before(position_of(m, middle), p))
            low = middle + 1;
        else
            high = middle;
    }
    return low < m->count && !is_before(p, position_of(m, low)) ? low : -1;
}

static bmx_status check_indices(const market_matrix *m) {
    for (int64_t at = 0; at < m->count; at++) {
        const position p = position_of(m, at);
        if (p.row < 0 || p.row >= m->rows || p.col < 0 || p.col >= m->cols)
            return refuse(m, at, "it lies outside the matrix");
        if (at > 0 && !is_before(position_of(m, at - 1), p))
            return refuse(m, at, "it is repeated or out of order");
    }
    return BMX_OK;
}

static bmx_status check_field(const market_matrix *m, int64_t at, market_field field) {
    const value v = value_at(m, at);
    const double real = number_of(v.real, is_double(m->type));
    if (field == MARKET_PATTERN && !is_same(v, value_one(m->type)))
        return refuse(m, at, "a pattern reads back as ones");
    /* Other programs read the field into 64 bits. */
    if (field == MARKET_INTEGER && (v.imaginary || real != trunc(real) || fabs(real) >= 0x1p63))
        return refuse(m, at, "the integer field takes whole numbers below 2^63 in size");
    return BMX_OK;
}

static bmx_status check_symmetry(const market_matrix *m, int64_t at, const header *h) {
    const position p = position_of(m, at);
    const value v = value_at(m, at);
    if (p.row == p.col) {
        const char *problem = diagonal_problem(v, m->type, h->symmetry);
        if (!problem && !is_stored(h, p) && !is_same(v, (value){0}))
            problem = "the diagonal of a skew-symmetric array reads back as +0";
        return problem ? refuse(m, at, problem) : BMX_OK;
    }
    const int64_t across = find(m, (position){p.col, p.row});
    if (across < 0)
        return refuse(m, at, "the symmetry needs an entry across the diagonal from it");
    const value implied = mirrored(value_at(m, across), m->type, h->symmetry);
    if (is_stored(h, p) || is_same(v, implied))
        return BMX_OK;
    char reason[sizeof(shown_value) + 64];
    snprintf(reason, sizeof reason, "the symmetry would make it %s", show(implied, m->type).text);
    return refuse(m, at, reason);
}

bool is_stored(const header *h, position p) {
    /* A coordinate file keeps even a skew-symmetric matrix's explicit zeros on the diagonal. */
    return p.row >= first_stored_row(p.col, h->symmetry) || (!h->is_array && p.row == p.col);
}

bmx_status check_matrix(const market_matrix *m, market_field field, market_symmetry symmetry,
                        header *h) {
    REFUSE_IF(!is_floating(m->type), "type %d is not real or complex", m->type);
    REFUSE_IF((unsigned)field > MARKET_PATTERN || (unsigned)symmetry > MARKET_HERMITIAN,
              "field %d or symmetry %d is unknown", field, symmetry);
    *h = (header){.is_array = m->is_array,
                  .is_complex = is_complex(m->type) && field == MARKET_VALUES,
                  .field = field,
                  .symmetry = symmetry,
                  .rows = m->rows,
                  .cols = m->cols,
                  .stored = m->count};
    REFUSE_IF(header_problem(h), "%s", header_problem(h));
    REFUSE_IF(m->is_array && m->count != m->rows * m->cols,
              "an array's count must be its rows times its columns");
    if (!m->is_array)
        TRY(check_indices(m));
    for (int64_t at = 0; at < m->count; at++) {
        TRY(check_field(m, at, field));
        if (symmetry != MARKET_GENERAL) {
            TRY(check_symmetry(m, at, h));
            h->stored -= !is_stored(h, position_of(m, at));
        }
    }
    return BMX_OK;
}
