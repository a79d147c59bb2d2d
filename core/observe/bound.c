#include "observe/bound.h"

#include "routine/call.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static long double square_of(double complex z) {
    return (long double)creal(z) * creal(z) + (long double)cimag(z) * cimag(z);
}

static long double finite_size(double complex z) {
    const long double size = sqrtl(square_of(z));
    return isfinite(size) ? size : 0;
}

static long double factor_size(bmx_factor factor) {
    const long double size = finite_size(factor.re + factor.im * I);
    return factor.invert ? 1 / size : size;
}

long double finite_square(double complex z, special_values *seen) {
    const long double square = square_of(z);
    seen->has_zero |= square == 0;
    seen->has_non_finite |= !isfinite(square);
    return isfinite(square) ? square : 0;
}

long double *take_roots(long double *squares, int64_t count) {
    for (int64_t at = 0; squares && at < count; at++)
        squares[at] = sqrtl(squares[at]);
    return squares;
}

long double *row_norms(bmx_operand a, special_values *seen) {
    long double *norms = calloc((size_t)a.rows + 1, sizeof *norms);
    const bool by_rows = runs_by_rows(&a);
    const bmx_operand stored = by_rows ? transposed(a) : a;
    seen->has_zero |= a.structure == BMX_TRIANGULAR || is_band(&a);
    for (int64_t col = 0; norms && col < stored.cols; col++)
        for (int64_t row = first_row(&stored, col); row < end_row(&stored, col); row++) {
            double complex value =
                row == col && a.diag == BMX_UNIT ? 1 : element_at(&stored, row, col);
            if (row == col && a.structure == BMX_HERMITIAN)
                value = creal(value);
            const long double square = finite_square(value, seen);
            norms[by_rows ? col : row] += square;
            if (is_mirrored(&a) && row != col)
                norms[by_rows ? row : col] += square;
        }
    return take_roots(norms, a.rows);
}

bool make_bounds(const bmx_call *call, bounds *b) {
    const bmx_operand *operand = call->operand;
    special_values seen = {false, false};
    *b = (bounds){.call = call, .inner = operand[BMX_A].cols};
    if (operation_traits(call)->bound == BMX_REFLECTOR_BOUND) {
        b->left[0] = row_norms(transposed(operand[BMX_A]), &seen);
        b->right[0] =
            row_norms(transposed(operand[has_operand(call, BMX_B) ? BMX_B : BMX_C]), &seen);
        b->may_skip_a_zero = seen.has_non_finite;
        return b->left[0] && b->right[0];
    }
    if (!is_product(call) || factor_is(call, BMX_ALPHA, 0) || operand[BMX_A].cols == 0)
        return true;
    const bmx_operand second = has_operand(call, BMX_B) ? operand[BMX_B]
                               : is_triangular(call)    ? operand[BMX_C]
                                                        : operand[BMX_A];
    b->left[0] = row_norms(operand[BMX_A], &seen);
    b->right[0] = row_norms(is_rank_update(call) ? second : transposed(second), &seen);
    if (call->operation == BMX_OP_RANK_2K) {
        b->left[1] = b->right[0];
        b->right[1] = b->left[0];
    }
    b->may_skip_a_zero =
        seen.has_zero && (seen.has_non_finite || !isfinite(call->alpha.re + call->alpha.im));
    return b->left[0] && b->right[0];
}

void free_bounds(bounds *b) {
    free(b->left[0]);
    free(b->right[0]);
}

/* A sum of `terms` products. `size` bounds the sum of their magnitudes, `unscaled` the same before
 * alpha, and `spread` what an underflow on the way may be multiplied by. */
typedef struct {
    long double terms, size, unscaled, spread;
} sum;

static long double size_at(const bmx_call *call, int slot, int64_t i, int64_t j) {
    if (!reads_operand(call, slot))
        return 0;
    const double complex value = element_at(&call->operand[slot], i, j);
    const bool is_real = i == j && call->operand[slot].structure == BMX_HERMITIAN;
    return finite_size(is_real ? creal(value) : value);
}

static sum product_sum(const bounds *b, int64_t i, int64_t j) {
    const bmx_call *call = b->call;
    const long double alpha = factor_size(call->alpha);
    sum s = {.spread = alpha};
    for (int term = 0; term < 2 && b->left[term]; term++) {
        s.terms += (long double)b->inner;
        s.unscaled += b->left[term][i] * b->right[term][j];
        s.spread += b->left[term][i] + b->right[term][j];
    }
    s.size = alpha * s.unscaled;
    if (!is_triangular(call))
        s.size += factor_size(call->beta) * size_at(call, BMX_C, i, j);
    return s;
}

/* Each row or column sums to at most this, whatever the structure. */
static sum norm_sum(const bmx_call *call) {
    const bmx_operand *a = &call->operand[BMX_A];
    const long double terms = call->operation == BMX_OP_NORM_MAX   ? 1
                              : call->operation == BMX_OP_NORM_ONE ? a->rows
                                                                   : a->cols;
    long double largest = a->diag == BMX_UNIT;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = first_row(a, j); i < end_row(a, j); i++)
            if (i != j || a->diag != BMX_UNIT)
                largest = fmaxl(largest, size_at(call, BMX_A, i, j));
    return (sum){terms, terms * largest, 0, 0};
}

static sum reduction_sum(const bmx_call *call) {
    const bmx_operand *x = &call->operand[BMX_A];
    const long double n = (long double)x->rows * (long double)x->cols;
    long double squares[2] = {0, 0}, sizes = 0;
    for (int64_t j = 0; j < x->cols; j++)
        for (int64_t i = 0; i < x->rows; i++) {
            const long double first = size_at(call, BMX_A, i, j),
                              second = size_at(call, BMX_B, i, j);
            squares[0] += first * first;
            squares[1] += second * second;
            sizes += first;
        }
    if (call->operation == BMX_OP_DOT)
        return (sum){n, sqrtl(squares[0]) * sqrtl(squares[1]), 0, 0};
    return (sum){n, call->operation == BMX_OP_NRM2 ? sqrtl(squares[0]) : sizes, 0, 0};
}

/* `left` has the norms of x, and `right` those of alpha or of C's columns. */
static sum reflector_sum(const bounds *b, int slot, int64_t i, int64_t j) {
    const bmx_call *call = b->call;
    const long double terms = (long double)call->operand[BMX_A].rows + 8;
    if (call->operation == BMX_OP_MAKE_REFLECTOR)
        return (sum){terms, slot == BMX_B ? hypotl(b->left[0][j], b->right[0][j]) : 1, 0, 0};
    const long double v = hypotl(1, b->left[0][0]), tau = factor_size(call->alpha);
    const long double entry = i == 0 ? 1 : size_at(call, BMX_A, i - 1, 0);
    return (sum){terms, size_at(call, BMX_C, i, j) + tau * entry * v * b->right[0][j],
                 v * b->right[0][j], (1 + tau) * (1 + entry)};
}

static sum rotation_sum(const bmx_call *call, int64_t i, int64_t j) {
    long double largest = fmaxl(factor_size(call->alpha), factor_size(call->beta));
    if (call->operation == BMX_OP_ROTM) {
        const double flag = creal(element_at(&call->operand[BMX_A], 0, 0));
        largest = 1;
        for (int at = 1; at <= 4; at++)
            if (flag == -1 || flag == (at == 2 || at == 3 ? 0 : 1))
                largest = fmaxl(largest, size_at(call, BMX_A, at, 0));
    }
    return (sum){2, largest * (size_at(call, BMX_B, i, j) + size_at(call, BMX_C, i, j)), 0, 0};
}

static sum sum_at(const bounds *b, int slot, int64_t i, int64_t j) {
    const bmx_call *call = b->call;
    const bool has_beta = operation_traits(call)->has_beta;
    const long double alpha = factor_size(call->alpha),
                      beta = has_beta ? factor_size(call->beta) : 1;
    switch ((bmx_bound)operation_traits(call)->bound) {
    case BMX_CONSTANT_BOUND:
        return (sum){1, alpha, 0, 0};
    case BMX_SCALING_BOUND:
        return (sum){1, alpha * size_at(call, BMX_C, i, j), 0, 0};
    case BMX_LINEAR_BOUND:
        return (sum){1 + has_beta,
                     (alpha == 0 ? 0 : alpha * size_at(call, BMX_A, i, j)) +
                         beta * size_at(call, BMX_C, i, j),
                     0, 0};
    case BMX_QUOTIENT_BOUND: {
        const long double divisor = size_at(call, BMX_B, i, j),
                          inverse = divisor > 0 ? 1 / divisor : 0;
        return (sum){2, size_at(call, BMX_A, i, j) * inverse, 0, inverse};
    }
    case BMX_ROTATION_BOUND:
        return rotation_sum(call, i, j);
    case BMX_SUM_BOUND:
        return reduction_sum(call);
    case BMX_NORM_BOUND:
        return norm_sum(call);
    case BMX_REFLECTOR_BOUND:
        return reflector_sum(b, slot, i, j);
    case BMX_PRODUCT_BOUND:
        return product_sum(b, i, j);
    case BMX_RESIDUAL_BOUND:
    case BMX_EXACT_BOUND:
        break;
    }
    return (sum){0};
}

/* With the rounding of a result to half precision. */
static bound rounded(bound single, long double size, bmx_type type) {
    const bool is_f16 = type == BMX_F16;
    return (bound){single.error +
                       (is_f16 ? 0x1p-11L * size + 0x1p-25L : 0x1p-8L * size + 0x1p-134L),
                   single.may_overflow || (is_f16 && size > 65000)};
}

bound bound_at(const bounds *b, int slot, int64_t i, int64_t j) {
    const bmx_call *call = b->call;
    if (operation_traits(call)->bound == BMX_EXACT_BOUND)
        return (bound){0, false};
    const sum s = sum_at(b, slot, i, j);
    const bool is_wide = is_double(call->operand[BMX_C].type);
    const long double epsilon = is_wide ? DBL_EPSILON : FLT_EPSILON;
    const long double tiniest = is_wide ? DBL_TRUE_MIN : FLT_TRUE_MIN;
    const long double largest = is_wide ? DBL_MAX : FLT_MAX;
    const long double roundings = (is_complex(call->type) ? 2 : 1) * (s.terms + 2);
    const long double alpha = factor_size(call->alpha), on_the_way = alpha * (s.spread - alpha);
    const bound found = {roundings * (epsilon * s.size + tiniest * (1 + s.spread)),
                         2 * fmaxl(s.size, fmaxl(s.unscaled, on_the_way)) > largest};
    const bmx_type type = call->operand[BMX_C].type;
    return is_half(type) ? rounded(found, s.size, type) : found;
}
