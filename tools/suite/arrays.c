/* Where BLAS's documentation puts each element. */
#include "suite/problem.h"

#include <math.h>

int64_t run_count(const array *a) {
    return a->by_rows ? a->rows : a->cols;
}

int64_t run_length(const array *a) {
    return a->kind == BAND_ARRAY ? a->kl + a->ku + 1 : a->by_rows ? a->cols : a->rows;
}

double array_span(const array *a) {
    const double n = (double)a->rows;
    if (a->kind == VECTOR_ARRAY)
        return n > 0 ? (n - 1) * (double)magnitude(a->ld) + 1 : 0;
    return a->kind == PACKED_ARRAY ? n * (n + 1) / 2 : (double)run_count(a) * (double)a->ld;
}

int64_t locate(const array *a, int64_t i, int64_t j) {
    const int64_t run = a->by_rows ? i : j, along = a->by_rows ? j : i;
    if (a->kind == VECTOR_ARRAY)
        return a->lead + (a->ld >= 0 ? i : i + 1 - a->rows) * a->ld;
    if (a->structure != BMX_GENERAL && (a->is_upper ? i > j : i < j))
        return -1;
    if (a->kind == DENSE_ARRAY)
        return a->lead + run * a->ld + along;
    if (a->kind == BAND_ARRAY)
        return i - j > a->kl || j - i > a->ku
                   ? -1
                   : a->lead + run * a->ld + (a->by_rows ? a->kl : a->ku) + along - run;
    const bool runs_grow = a->is_upper != a->by_rows;
    return a->lead + (runs_grow ? run * (run + 1) / 2 : run * (2 * a->rows - run - 1) / 2) + along;
}

problem member_of(const problem *p, int64_t number) {
    problem member = *p;
    for (array *a = member.arrays; a < member.arrays + 3; a++)
        if (a->members) {
            a->members = 0;
            a->now += (size_t)number * array_bytes(a);
            a->before += (size_t)number * array_bytes(a);
        }
    return member;
}

int fraction_bits(bmx_type half) {
    return half == BMX_F16 ? 10 : 7;
}

/* The value of the last place in a subnormal number is 2 to this power. */
int min_exponent(bmx_type half) {
    return half == BMX_F16 ? -24 : -133;
}

static long double from_half(uint16_t bits, bmx_type type) {
    const int one = 1 << fraction_bits(type), field = (bits & 0x7FFF) / one, fraction = bits % one;
    const long double size = field == 0x7FFF / one ? (fraction ? NAN : INFINITY)
                             : field == 0          ? ldexpl(fraction, min_exponent(type))
                                          : ldexpl(one + fraction, min_exponent(type) + field - 1);
    return bits >> 15 ? -size : size;
}

static uint16_t to_half(long double value, bmx_type type) {
    const int one = 1 << fraction_bits(type), infinity = 0x7FFF / one * one;
    int64_t bits = isnan(value) ? 0x7FFF : infinity;
    if (isfinite(value)) {
        const int last_place =
            (int)max(min_exponent(type), (int64_t)ilogbl(value) - fraction_bits(type));
        bits = min(infinity, (int64_t)(last_place - min_exponent(type)) * one +
                                 llrintl(ldexpl(fabsl(value), -last_place)));
    }
    return (uint16_t)(signbit(value) ? bits | 0x8000 : bits);
}

exact get_number(const array *a, const char *memory, int64_t place) {
    const void *address = memory + place * size_of(a->type);
    const float *single = address;
    const double *wide = address;
    if (a->type == BMX_I64)
        return (exact){(long double)*(const int64_t *)address, 0};
    if (is_half(a->type))
        return (exact){from_half(*(const uint16_t *)address, a->type), 0};
    if (is_double(a->type))
        return (exact){wide[0], is_complex(a->type) ? wide[1] : 0};
    return (exact){single[0], is_complex(a->type) ? single[1] : 0};
}

void put_number(const array *a, char *memory, int64_t place, exact value) {
    void *address = memory + place * size_of(a->type);
    float *single = address;
    double *wide = address;
    for (int part = 0; part <= is_complex(a->type); part++)
        if (is_half(a->type))
            *(uint16_t *)address = to_half(value.re, a->type);
        else if (is_double(a->type))
            wide[part] = (double)(part ? value.im : value.re);
        else
            single[part] = (float)(part ? value.im : value.re);
}

bool get_entry(const array *a, const char *memory, int64_t i, int64_t j, exact *value) {
    const bool has_mirror = a->structure == BMX_SYMMETRIC || a->structure == BMX_HERMITIAN;
    int64_t place = locate(a, i, j);
    const bool is_mirror = place < 0 && has_mirror;
    if (is_mirror)
        place = locate(a, j, i);
    *value = place < 0              ? (exact){0, 0}
             : i == j && a->is_unit ? (exact){1, 0}
                                    : get_number(a, memory, place);
    if (a->structure == BMX_HERMITIAN)
        value->im = i == j ? 0 : is_mirror ? -value->im : value->im;
    return place >= 0 && !(a->is_sparse && value->re == 0 && value->im == 0);
}
