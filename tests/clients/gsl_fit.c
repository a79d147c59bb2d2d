/* Fits a linear model with GSL in several ways, and prints each result as lines of "name number".
 */
#include <gsl/gsl_blas.h>
#include <gsl/gsl_complex_math.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_sort_vector.h>
#include <stdio.h>

enum { COLUMNS = 120, ROWS = 3 * COLUMNS, SQUARE = COLUMNS * COLUMNS };

static void report(const char *name, const double *values, size_t count) {
    for (size_t at = 0; at < count; at++)
        printf("%s %.17g\n", name, values[at]);
}

static void fill(gsl_rng *random, double *values, size_t count) {
    for (size_t at = 0; at < count; at++)
        values[at] = gsl_rng_uniform(random) - 0.5;
}

static void fit_by_normal_equations(const gsl_matrix *x, const gsl_vector *y) {
    gsl_matrix *gram = gsl_matrix_alloc(COLUMNS, COLUMNS);
    gsl_matrix *factor = gsl_matrix_alloc(COLUMNS, COLUMNS);
    gsl_vector *moments = gsl_vector_alloc(COLUMNS), *result = gsl_vector_alloc(COLUMNS);
    gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, x, x, 0, gram);
    gsl_blas_dgemv(CblasTrans, 1, x, y, 0, moments);
    report("gram", gram->data, SQUARE);

    gsl_matrix_memcpy(factor, gram);
    gsl_linalg_cholesky_decomp1(factor);
    gsl_linalg_cholesky_solve(factor, moments, result);
    report("cholesky", result->data, COLUMNS);

    gsl_permutation *pivots = gsl_permutation_alloc(COLUMNS);
    int sign;
    gsl_matrix_memcpy(factor, gram);
    gsl_linalg_LU_decomp(factor, pivots, &sign);
    gsl_linalg_LU_solve(factor, pivots, moments, result);
    report("lu", result->data, COLUMNS);

    gsl_eigen_symm(gram, result, gsl_eigen_symm_alloc(COLUMNS));
    gsl_sort_vector(result);
    report("eigenvalues", result->data, COLUMNS);
}

static void fit_by_qr(gsl_matrix *x, const gsl_vector *y) {
    gsl_matrix *reflector = gsl_matrix_alloc(COLUMNS, COLUMNS);
    gsl_vector *solution = gsl_vector_alloc(ROWS);
    gsl_linalg_QR_decomp_r(x, reflector);
    gsl_linalg_QR_lssolve_r(x, reflector, y, solution, gsl_vector_alloc(COLUMNS));
    report("qr", solution->data, COLUMNS);
}

static void multiply_complex(gsl_rng *random) {
    gsl_matrix_complex *z = gsl_matrix_complex_alloc(COLUMNS, COLUMNS);
    gsl_matrix_complex *product = gsl_matrix_complex_alloc(COLUMNS, COLUMNS);
    fill(random, z->data, 2 * SQUARE);
    gsl_blas_zgemm(CblasConjTrans, CblasNoTrans, gsl_complex_rect(1, 2), z, z, GSL_COMPLEX_ZERO,
                   product);
    report("complex", product->data, 2 * SQUARE);
}

/* GSL aborts on any error, so no status needs checking. */
int main(void) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_matrix *x = gsl_matrix_alloc(ROWS, COLUMNS);
    gsl_vector *y = gsl_vector_alloc(ROWS);
    fill(random, x->data, ROWS * COLUMNS);
    fill(random, y->data, ROWS);
    fit_by_normal_equations(x, y);
    fit_by_qr(x, y);
    multiply_complex(random);
    return 0;
}
