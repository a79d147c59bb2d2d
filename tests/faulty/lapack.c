/* Unblocked factorizations with a vendor's faults: they use reciprocals, sum squares without
 * scaling, read the imaginary part of a Hermitian diagonal, and go on past a bad pivot. */
#include "lapack.h"

#include <complex.h>
#include <math.h>

static double complex get(const bmx_operand *a, int64_t i, int64_t j) {
    const int64_t at = (i + j * a->col_stride) * (1 + is_complex(a->type));
    const double *wide = address_of(a);
    const float *single = address_of(a);
    if (is_double(a->type))
        return is_complex(a->type) ? wide[at] + I * wide[at + 1] : wide[at];
    return is_complex(a->type) ? single[at] + I * single[at + 1] : single[at];
}

static void set(const bmx_operand *a, int64_t i, int64_t j, double complex value) {
    const int parts = 1 + is_complex(a->type);
    for (int part = 0; part < parts; part++) {
        const int64_t at = (i + j * a->col_stride) * parts + part;
        const double number = part ? cimag(value) : creal(value);
        if (is_double(a->type))
            ((double *)address_of(a))[at] = number;
        else
            ((float *)address_of(a))[at] = (float)number;
    }
}

static double complex rounded(const bmx_operand *a, double complex value) {
    return is_double(a->type) ? value : (float complex)value;
}

static void scale_below(const bmx_operand *a, int64_t k, double complex divisor) {
    for (int64_t i = k + 1; i < a->rows; i++)
        set(a, i, k, get(a, i, k) * rounded(a, 1 / divisor));
}

static void eliminate(bmx_factorization *p, int64_t k) {
    const bmx_operand *a = &p->a;
    int64_t pivot = k;
    for (int64_t i = k; i < a->rows; i++)
        if (fabs(creal(get(a, i, k))) + fabs(cimag(get(a, i, k))) >
            fabs(creal(get(a, pivot, k))) + fabs(cimag(get(a, pivot, k))))
            pivot = i;
    ((int64_t *)p->vector)[k] = pivot + 1;
    for (int64_t j = 0; j < a->cols; j++) {
        const double complex held = get(a, k, j);
        set(a, k, j, get(a, pivot, j));
        set(a, pivot, j, held);
    }
    scale_below(a, k, get(a, k, k));
    for (int64_t j = k + 1; j < a->cols; j++)
        for (int64_t i = k + 1; i < a->rows; i++)
            set(a, i, j, get(a, i, j) - get(a, i, k) * get(a, k, j));
}

static void take_root(bmx_factorization *p, int64_t k) {
    const bmx_operand *a = &p->a;
    if (!p->info && !(creal(get(a, k, k)) > 0))
        p->info = (int)k + 1;
    set(a, k, k, p->info ? NAN : csqrt(get(a, k, k)));
    scale_below(a, k, get(a, k, k));
    for (int64_t j = k + 1; j < a->cols; j++)
        for (int64_t i = j; i < a->rows; i++)
            set(a, i, j, get(a, i, j) - get(a, i, k) * conj(get(a, j, k)));
}

static void reflect(bmx_factorization *p, int64_t k) {
    const bmx_operand *a = &p->a, taus = {.buffer = p->vector, .type = a->type};
    const double complex alpha = get(a, k, k);
    double squares = 0;
    for (int64_t i = k; i < a->rows; i++)
        squares += creal(rounded(a, get(a, i, k) * conj(get(a, i, k))));
    const double beta = -copysign(sqrt(squares), creal(alpha));
    set(&taus, k, 0, (beta - alpha) / beta);
    scale_below(a, k, alpha - beta);
    set(a, k, k, 1);
    for (int64_t j = k + 1; j < a->cols; j++) {
        double complex sum = 0;
        for (int64_t i = k; i < a->rows; i++)
            sum += conj(get(&taus, k, 0) * get(a, i, k)) * get(a, i, j);
        for (int64_t i = k; i < a->rows; i++)
            set(a, i, j, get(a, i, j) - get(a, i, k) * sum);
    }
    set(a, k, k, beta);
}

void factor_naively(bmx_factorization *problem) {
    problem->info = 0;
    for (int64_t k = 0; k < problem->a.rows && k < problem->a.cols; k++)
        (problem->routine == BMX_GETRF   ? eliminate
         : problem->routine == BMX_POTRF ? take_root
                                         : reflect)(problem, k);
}
