/* Why a solve did not converge, and what to try. */
#include "solve/solve.h"

#include "base/numbers.h"

#include <complex.h>
#include <math.h>

/* Of the residual over b's norm. A residual that rises less far at first
 * is common in solves that go on to converge. */
#define DIVERGENCE 1e4
/* Of A less its adjoint, over A: far more than a file's rounding would give. */
#define ASYMMETRY 1e-4

typedef struct {
    bmx_csr_parts parts;
    void *offsets, *columns, *values;
} host_csr;

static host_csr on_host(const bmx_csr *a) {
    host_csr h = {.parts = bmx_csr_parts_of(a)};
    must(bmx_host(h.parts.offsets, BMX_READ, &h.offsets));
    must(bmx_host(h.parts.columns, BMX_READ, &h.columns));
    must(bmx_host(h.parts.values, BMX_READ, &h.values));
    return h;
}

static int64_t index_in(const host_csr *a, const void *indices, int64_t at) {
    return a->parts.offsets.type == BMX_I64 ? ((const int64_t *)indices)[at]
                                            : ((const int32_t *)indices)[at];
}

static double complex value_at(const host_csr *a, int64_t at) {
    return is_complex(a->parts.values.type) ? ((const double complex *)a->values)[at]
                                            : ((const double *)a->values)[at];
}

static double complex element(const host_csr *a, int64_t row, int64_t col) {
    int64_t low = index_in(a, a->offsets, row), high = index_in(a, a->offsets, row + 1);
    while (low < high) {
        const int64_t middle = (low + high) / 2, found = index_in(a, a->columns, middle);
        if (found == col)
            return value_at(a, middle);
        if (found < col)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

typedef struct {
    bool is_finite, is_hermitian;
} properties;

static properties properties_of(const bmx_csr *matrix) {
    const host_csr a = on_host(matrix);
    long double size = 0, asymmetry = 0;
    for (int64_t row = 0, at = 0; row < a.parts.rows; row++)
        for (; at < index_in(&a, a.offsets, row + 1); at++) {
            const long double complex value = value_at(&a, at);
            size += cabsl(value);
            asymmetry += cabsl(value - conj(element(&a, index_in(&a, a.columns, at), row)));
        }
    return (properties){isfinite(size), asymmetry <= ASYMMETRY * size};
}

void advise(FILE *file, const bmx_csr *a, bool is_cg, const bmx_solver_result *result) {
    const properties of_a = properties_of(a);
    const double growth = result->residual / result->b_norm;
    const bool is_wrong_method = is_cg && !of_a.is_hermitian;
    /* Without rounding, cg ends within as many iterations as there are rows. */
    const bool is_early_in_cg = is_cg && result->iterations < bmx_csr_parts_of(a).rows;
    if (!of_a.is_finite || !isfinite(result->b_norm)) {
        fputs(of_a.is_finite ? "b has an Inf or NaN, or its norm overflows."
                             : "A has an Inf or NaN.",
              file);
        return;
    }
    if (result->outcome == BMX_SOLVE_NOT_FINITE)
        fputs("The iterates overflowed: it diverged, or x is too large for double precision.",
              file);
    else if (growth > (is_wrong_method ? 1 : DIVERGENCE))
        fprintf(file, "It diverged: the residual grew to %.3g times b's norm.%s", growth,
                is_wrong_method ? "" : " A may be singular, or ill-conditioned.");
    else if (result->outcome == BMX_SOLVE_BROKE_DOWN)
        fputs("A may be singular.", file);
    else if (growth > 1 && !is_early_in_cg)
        fprintf(file,
                "It may be diverging: the residual grew to %.3g times b's norm. --verbose "
                "shows whether it has begun to fall.",
                growth);
    else
        fputs("Try a larger --max-iter or --tol.", file);
    if (is_cg)
        fprintf(file, " cg needs a symmetric positive definite A%s try --method bicgstab.",
                is_wrong_method ? ", and this one is not symmetric:" : "; else");
}
