/* A plugin with a BLAS of its own, which takes its LAPACK from the global scope. */
#include "module.h"

#include <cblas.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>

enum { ORDER = 40 };

__attribute__((weak)) void dgesv_(const int *, const int *, double *, const int *, int *, double *,
                                  const int *, int *);

static void multiply_with(int lda) {
    double a[ORDER * ORDER], c[ORDER * ORDER] = {0};
    for (int at = 0; at < ORDER * ORDER; at++)
        a[at] = at % 3;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, a, lda, a, ORDER,
                0, c, ORDER);
    printf("product %g\n", c[ORDER + 2]);
}

static void multiply(void) {
    multiply_with(ORDER);
}

static void pass_bad_argument(void) {
    multiply_with(1);
}

static void solve(void) {
    double a = 2, b = 6;
    int one = 1, pivot, info;
    dgesv_(&one, &one, &a, &one, &pivot, &b, &one, &info);
    printf("solution %g\n", b);
}

static __typeof__(cblas_ddot) *volatile variable = cblas_ddot;

static double first_element(int n, const double *x, int incx, const double *y, int incy) {
    (void)n, (void)incx, (void)y, (void)incy;
    return *x;
}

static void change_variable(void) {
    variable = first_element;
}

static void use_variable(void) {
    const double x = 3;
    printf("variable gives %g\n", variable(1, &x, 1, &x, 1));
}

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static void use_fortran(void) {
    const double x = 3;
    const int one = 1;
    ddot_(&one, &x, &one, &x, &one);
}

static void ignore(int number) {
    (void)number;
}

static void set_handler(void) {
    signal(SIGUSR1, ignore);
}

const module functions = {multiply,        solve,       use_variable, pass_bad_argument,
                          change_variable, set_handler, use_fortran};

/* --keep rebinds this import. */
static void use_ioctl(void) {
    ioctl(-1, FIONREAD, &(int){0});
}

/* The loader stores the result in a page that it makes read-only afterwards. */
__attribute__((used)) static void (*resolve(void))(void) {
    if (on_relocation)
        on_relocation(&functions);
    return use_ioctl;
}

static void resolved(void) __attribute__((ifunc("resolve")));

#ifdef IS_BROKEN
void missing(void);
void (*needs_missing)(void) = missing;
#endif

__attribute__((constructor)) static void arrive(void) {
    resolved();
    if (on_load)
        on_load(&functions);
}

__attribute__((destructor)) static void depart(void) {
    if (on_unload)
        on_unload(&functions);
}
