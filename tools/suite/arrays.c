/* Where BLAS's documentation puts each element. */
#include "suite/problem.h"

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

exact get_number(const array *a, const char *memory, int64_t place) {
    const void *address = memory + place * size_of(a->type);
    const float *single = address;
    const double *wide = address;
    if (a->type == BMX_I64)
        return (exact){(long double)*(const int64_t *)address, 0};
    if (is_double(a->type))
        return (exact){wide[0], is_complex(a->type) ? wide[1] : 0};
    return (exact){single[0], is_complex(a->type) ? single[1] : 0};
}

void put_number(const array *a, char *memory, int64_t place, exact value) {
    void *address = memory + place * size_of(a->type);
    float *single = address;
    double *wide = address;
    for (int part = 0; part <= is_complex(a->type); part++)
        if (is_double(a->type))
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
    return place >= 0;
}
