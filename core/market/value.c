#include "market/value.h"

#include "base/numbers.h"

#include <string.h>

static real_bits part_at(const market_matrix *m, int64_t at) {
    uint64_t wide;
    uint32_t narrow;
    if (is_double(m->type)) {
        memcpy(&wide, (const double *)m->values + at, sizeof wide);
        return wide;
    }
    memcpy(&narrow, (const float *)m->values + at, sizeof narrow);
    return narrow;
}

static void set_part(market_matrix *m, int64_t at, real_bits bits) {
    if (is_double(m->type))
        memcpy((double *)m->values + at, &bits, sizeof(double));
    else
        memcpy((float *)m->values + at, &(uint32_t){(uint32_t)bits}, sizeof(float));
}

value value_at(const market_matrix *m, int64_t at) {
    if (is_complex(m->type))
        return (value){part_at(m, 2 * at), part_at(m, 2 * at + 1)};
    return (value){part_at(m, at), 0};
}

void set_value(market_matrix *m, int64_t at, value v) {
    set_part(m, is_complex(m->type) ? 2 * at : at, v.real);
    if (is_complex(m->type))
        set_part(m, 2 * at + 1, v.imaginary);
}

value value_one(bmx_type type) {
    return (value){bits_of(1, is_double(type)), 0};
}

static bool is_zero(real_bits bits, bmx_type type) {
    return (bits & ~sign_bit(is_double(type))) == 0;
}

static real_bits negated(real_bits bits, bmx_type type) {
    return is_zero(bits, type) ? 0 : bits ^ sign_bit(is_double(type));
}

value mirrored(value v, bmx_type type, market_symmetry symmetry) {
    if (symmetry == MARKET_SKEW)
        v.real = negated(v.real, type);
    if (symmetry == MARKET_SKEW || symmetry == MARKET_HERMITIAN)
        v.imaginary = negated(v.imaginary, type);
    return v;
}

const char *diagonal_problem(value v, bmx_type type, market_symmetry symmetry) {
    if (symmetry == MARKET_SKEW && !is_zero(v.real | v.imaginary, type))
        return "the diagonal of a skew-symmetric matrix must be zero";
    if (symmetry == MARKET_HERMITIAN && !is_zero(v.imaginary, type))
        return "the diagonal of a Hermitian matrix must be real";
    return NULL;
}
