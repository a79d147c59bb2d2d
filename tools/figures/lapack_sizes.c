/* An ordinary program over the system's LAPACK. For each line of its input it times some routines
 * at every size, and prints a line of JSON with the seconds and a checksum of each. */
#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 1024, WORK = 8 * LARGEST * LARGEST, MIN_BATCHES = 3 };

static const double batch_seconds = 1e-4, size_seconds = 1e-2;

void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dgeqrf_(const int *, const int *, double *, const int *, double *, double *, const int *,
             int *);
void dsyevd_(const char *, const char *, const int *, double *, const int *, double *, double *,
             const int *, int *, const int *, int *, size_t, size_t);
void dgesdd_(const char *, const int *, const int *, double *, const int *, double *, double *,
             const int *, double *, const int *, double *, const int *, int *, int *, size_t);

static double given[LARGEST * LARGEST], a[LARGEST * LARGEST], u[LARGEST * LARGEST],
    v[LARGEST * LARGEST], vector[LARGEST], work[WORK];
static int integers[8 * LARGEST], info;
static const int one = 1, work_length = WORK, integer_count = 8 * LARGEST;

/* Each gives a number of its result. */
static double solve(int n) {
    memcpy(vector, given, (size_t)n * sizeof *vector);
    dgesv_(&n, &one, a, &n, integers, vector, &n, &info);
    return vector[0];
}

static double factor_cholesky(int n) {
    dpotrf_("L", &n, a, &n, &info, 1);
    return a[n * n - 1];
}

static double factor_qr(int n) {
    dgeqrf_(&n, &n, a, &n, vector, work, &work_length, &info);
    return a[n * n - 1];
}

static double find_eigenvalues(int n) {
    dsyevd_("V", "L", &n, a, &n, vector, work, &work_length, integers, &integer_count, &info, 1, 1);
    return vector[0];
}

static double find_singular_values(int n) {
    dgesdd_("S", &n, &n, a, &n, vector, u, &n, v, &n, work, &work_length, integers, &info, 1);
    return vector[n - 1];
}

static void make_definite_matrix(int n) {
    unsigned short seed[3] = {1};
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++)
            given[i + j * n] = given[j + i * n] = erand48(seed) - 0.5 + (i == j) * 2 * sqrt(n);
}

/* The quickest batch stands for all. Each call's time has that of copying its matrix. */
static void measure(const char *name, double (*routine)(int), int n) {
    double least = INFINITY, result = 0;
    const double end = seconds_now() + size_seconds;
    for (int batch = 0, calls = 1; batch < MIN_BATCHES || seconds_now() < end; batch++) {
        const double start = seconds_now();
        for (int call = 0; call < calls; call++) {
            memcpy(a, given, (size_t)n * (size_t)n * sizeof *a);
            result = routine(n);
        }
        least = fmin(least, (seconds_now() - start) / calls);
        calls = 1 + (int)(batch_seconds / least);
    }
    printf("[\"%s\", %d, %g, %.17g, %d]", name, n, least, result, info);
}

int main(void) {
    static const struct {
        const char *name;
        double (*run)(int);
    } routines[] = {{"dgesv", solve},
                    {"dpotrf", factor_cholesky},
                    {"dgeqrf", factor_qr},
                    {"dsyevd", find_eigenvalues},
                    {"dgesdd", find_singular_values}};
    while (getchar() != EOF) {
        for (int n = 2; n <= LARGEST; n *= 2) {
            make_definite_matrix(n);
            for (int at = 0; at < COUNT_OF(routines); at++) {
                putchar(n == 2 && at == 0 ? '[' : ',');
                measure(routines[at].name, routines[at].run, n);
            }
        }
        puts("]");
        fflush(stdout);
    }
    return 0;
}
