/* Numbers as text, in single or double precision. Use these under plain conventions. */
#ifndef MARKET_DECIMAL_H
#define MARKET_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* The bits of a float or a double. Converting one to the other would change a signalling NaN. */
typedef uint64_t real_bits;

real_bits bits_of(double number, bool is_wide);
double number_of(real_bits bits, bool is_wide);

static inline real_bits sign_bit(bool is_wide) {
    return UINT64_C(1) << (is_wide ? 63 : 31);
}

typedef enum {
    PARSED,
    NOT_A_NUMBER,
    TOO_LONG,
    OVERFLOWS,
    NOT_WHOLE,
    NOT_EXACT,
} parse_result;

/* A size or an index. One beyond int64_t's range becomes its nearer end, or close to that. */
bool parse_count(const char *word, int64_t *count);

/* Rounds once, to the nearest. */
parse_result parse_real(const char *word, bool is_wide, real_bits *bits);
/* Never rounds. */
parse_result parse_whole(const char *word, bool is_wide, real_bits *bits);

/* parse_real gives the same bits back. */
typedef struct {
    char text[32];
} spelling;
spelling spell_real(real_bits bits, bool is_wide);

#endif
