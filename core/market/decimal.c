#include "market/decimal.h"

#include "base/numbers.h"
#include "market/market.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* So many digits fit in 64 bits, and so does 5 to this power. */
enum { QUICK_DIGITS = 19, QUICK_POWER = 27 };

/* Its magnitude is digits * 10^power, if there are at most QUICK_DIGITS significant ones. */
typedef struct {
    uint64_t digits;
    int64_t significant, power;
    const char *mantissa_end, *exponent, *end;
} decimal;

typedef union {
    double wide;
    float narrow;
    uint64_t wide_bits;
    uint32_t narrow_bits;
} pun;

real_bits bits_of(double number, bool is_wide) {
    return is_wide ? (pun){.wide = number}.wide_bits : (pun){.narrow = (float)number}.narrow_bits;
}

double number_of(real_bits bits, bool is_wide) {
    return is_wide ? (pun){.wide_bits = bits}.wide : (pun){.narrow_bits = (uint32_t)bits}.narrow;
}

static real_bits fraction_mask(bool is_wide) {
    return (UINT64_C(1) << ((is_wide ? DBL_MANT_DIG : FLT_MANT_DIG) - 1)) - 1;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *after_sign(const char *word) {
    return word + (*word == '-' || *word == '+');
}

bool parse_count(const char *word, int64_t *count) {
    const char *start = after_sign(word), *at = start;
    int64_t size = 0;
    for (; is_digit(*at); at++)
        size = min(size, INT64_MAX / 10 - 1) * 10 + (*at - '0');
    *count = *word == '-' ? -size : size;
    return at > start && !*at;
}

static const char *scan_digits(const char *at, decimal *d) {
    uint64_t digits = d->digits;
    while (d->significant == 0 && *at == '0')
        at++;
    const char *start = at;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    d->digits = digits;
    d->significant += at - start;
    return at;
}

static bool scan_decimal(const char *text, decimal *d) {
    *d = (decimal){0};
    const char *point = scan_digits(text, d);
    const bool has_point = *point == '.';
    const char *at = has_point ? scan_digits(point + 1, d) : point;
    if (at - text == has_point)
        return false;
    d->power = has_point ? point + 1 - at : 0;
    d->mantissa_end = d->end = at;
    d->exponent = "0";
    if (!*at)
        return true;
    d->end += strlen(at);
    /* Fortran drops the letter from an exponent of three digits: 1.0-100. */
    const bool is_bare = has_point && after_sign(at) > at && d->end - at == 4;
    d->exponent = is_bare ? at : at + 1;
    int64_t exponent;
    if (!(is_bare || strchr("eEdDqQ", *at)) || !parse_count(d->exponent, &exponent))
        return false;
    d->power += max(exponent, INT32_MIN);
    return true;
}

/* Several times as fast as strtod. Integer arithmetic gives the leading 63 or 64 bits, with the
 * last one set if any after it is, so that the conversion at the end is the only rounding. */
static double round_quickly(uint64_t digits, int power, bool is_wide) {
    uint64_t fives = 1, square = 5;
    for (int left = abs(power); left > 0; left /= 2, square *= square)
        fives *= left % 2 ? square : 1;
    const int digits_shift = __builtin_clzll(digits), fives_shift = __builtin_clzll(fives);
    const unsigned __int128 top = digits << digits_shift;
    fives <<= fives_shift;
    uint64_t leading;
    int twos = power - digits_shift;
    if (power >= 0) {
        leading = (uint64_t)(top * fives >> 64) | ((uint64_t)(top * fives) != 0);
        twos += 64 - fives_shift;
    } else {
        leading = (uint64_t)((top << 63) / fives);
        leading |= (unsigned __int128)leading * fives != top << 63;
        twos += fives_shift - 63;
    }
    return ldexp(is_wide ? (double)leading : (float)leading, twos);
}

static double round_decimal(const char *text, const decimal *d, bool is_wide) {
    if (d->significant == 0)
        return 0;
    if (d->significant <= QUICK_DIGITS && magnitude(d->power) <= QUICK_POWER)
        return round_quickly(d->digits, (int)d->power, is_wide);
    char plain[MARKET_LONGEST_NUMBER + sizeof "e0"];
    char *letter = mempcpy(plain, text, (size_t)(d->mantissa_end - text));
    *letter = 'e';
    memcpy(letter + 1, d->exponent, strlen(d->exponent) + 1);
    return is_wide ? strtod(plain, NULL) : strtof(plain, NULL);
}

/* inf, infinity, nan, or nan(0x...) with the bits of the fraction, where strtod would set one. */
static bool parse_special(const char *text, bool is_wide, real_bits *bits) {
    char *end;
    if (*text != 'i' && *text != 'I' && *text != 'n' && *text != 'N')
        return false;
    const double number = strtod(text, &end);
    *bits = bits_of(isinf(number) ? INFINITY : NAN, is_wide);
    const real_bits fraction = strncasecmp(text, "nan(0x", 6) ? 0 : strtoull(text + 4, NULL, 16);
    if (fraction > 0 && fraction <= fraction_mask(is_wide))
        *bits = bits_of(INFINITY, is_wide) | fraction;
    return !*end;
}

parse_result parse_real(const char *word, bool is_wide, real_bits *bits) {
    const char *text = after_sign(word);
    decimal d;
    if (scan_decimal(text, &d)) {
        if (d.end - word > MARKET_LONGEST_NUMBER)
            return TOO_LONG;
        *bits = bits_of(round_decimal(text, &d, is_wide), is_wide);
        if (*bits == bits_of(INFINITY, is_wide))
            return OVERFLOWS;
    } else if (!parse_special(text, is_wide, bits)) {
        return NOT_A_NUMBER;
    }
    *bits |= *word == '-' ? sign_bit(is_wide) : 0;
    return PARSED;
}

/* Whatever the place of the point, and any zeros before and after. */
static bool has_same_digits(const char *text, const char *digits) {
    digits += strspn(digits, "0");
    for (text += strspn(text, "0."); is_digit(*text) || *text == '.'; text++)
        if (*text != '.' && *text != (*digits ? *digits++ : '0'))
            return false;
    return !digits[strspn(digits, "0")];
}

parse_result parse_whole(const char *word, bool is_wide, real_bits *bits) {
    const parse_result result = parse_real(word, is_wide, bits);
    if (result != PARSED)
        return result;
    const double size = fabs(number_of(*bits, is_wide));
    const bool has_room = size < (is_wide ? 0x1p53 : 0x1p24);
    int64_t count;
    if (has_room && parse_count(word, &count))
        return PARSED;
    if (!isfinite(size) || size != trunc(size))
        return NOT_WHOLE;
    char digits[DBL_MAX_10_EXP + 2];
    snprintf(digits, sizeof digits, "%.0f", size);
    return has_same_digits(after_sign(word), digits) ? PARSED : has_room ? NOT_WHOLE : NOT_EXACT;
}

spelling spell_real(real_bits bits, bool is_wide) {
    spelling out;
    const double number = number_of(bits, is_wide);
    if (isnan(number) && (bits & ~sign_bit(is_wide)) != bits_of(NAN, is_wide)) {
        snprintf(out.text, sizeof out.text, "%snan(0x%" PRIx64 ")",
                 bits & sign_bit(is_wide) ? "-" : "", bits & fraction_mask(is_wide));
        return out;
    }
    /* The short form first, so that 0.1 stays 0.1. */
    real_bits again;
    snprintf(out.text, sizeof out.text, "%.*g", is_wide ? DBL_DIG : FLT_DIG, number);
    if (parse_real(out.text, is_wide, &again) != PARSED || again != bits)
        snprintf(out.text, sizeof out.text, "%.*g", is_wide ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
                 number);
    return out;
}
