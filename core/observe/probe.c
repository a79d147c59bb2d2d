#include "observe/probe.h"

#include <string.h>

void add_product(entry *sum, double complex factor, entry x) {
    const long double re = creal(factor), im = cimag(factor);
    sum->re += re * x.re - im * x.im;
    sum->im += re * x.im + im * x.re;
    sum->square += (re * re + im * im) * x.square;
}

static entry *copy_of(const probe *p, const entry *from, entry *to) {
    return memcpy(to, from, (size_t)p->length * sizeof *to);
}

entry *times(const probe *p, bmx_operand a, entry *v) {
    const bool by_rows = runs_by_rows(&a);
    const bmx_operand stored = by_rows ? transposed(a) : a;
    memset(p->spare, 0, (size_t)p->length * sizeof *v);
    for (int64_t outer = 0; outer < stored.cols; outer++)
        for (int64_t inner = first_row(&stored, outer); inner < end_row(&stored, outer); inner++) {
            const int64_t i = by_rows ? outer : inner, j = by_rows ? inner : outer;
            const double complex value = i == j && a.diag == BMX_UNIT ? 1 : element_at(&a, i, j);
            add_product(&p->spare[i], i == j && is_mirrored(&a) ? creal(value) : value, v[j]);
            if (i != j && is_mirrored(&a))
                add_product(&p->spare[j], conj(value), v[i]);
        }
    return copy_of(p, p->spare, v);
}

entry *left_x(const probe *p) {
    return copy_of(p, p->x, p->left);
}

entry *right_x(const probe *p) {
    return copy_of(p, p->x, p->right);
}
