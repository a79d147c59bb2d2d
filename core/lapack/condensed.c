#include "lapack/condensed.h"

#include "base/crowd.h"
#include "device/gate.h"
#include "elf/object.h"
#include "routine/host.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static cpu_lapack system_lapack = {.prefix = "", .suffix = "", .integer_size = 4};

static void open_system_lapack(void) {
    void *library = dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    system_lapack.beside = library ? (bmx_function)dlsym(library, "dstedc_") : NULL;
    if (library)
        gate_install();
}

bmx_status load_system_lapack(const cpu_lapack **loaded) {
    ONCE(open_system_lapack);
    *loaded = &system_lapack;
    return system_lapack.beside
               ? BMX_OK
               : fail(BMX_ERR_UNAVAILABLE, "this needs liblapack.so.3, which cannot be loaded");
}

/* Our integers are 64 bits wide and not negative, so a LAPACK of either width reads them. */
typedef struct {
    int64_t n, lwork, liwork, info;
    void *work, *iwork;
} numbers;

/* As a member of the crowd, so that the BLAS beneath it is not routed or observed. */
static void call_solver(bmx_function solver, void *const *words) {
    const bool is_outside = !is_in_crowd();
    visit own;
    gate_pass pass;
    if (is_outside)
        crowd_enter(&own, true, false);
    gate_enter(&pass);
    call_with_words(solver, words);
    gate_leave(&pass);
    if (is_outside)
        crowd_leave(&own);
}

/* The words point to x's fields. Those that point to `work` and `iwork` are given the arrays. */
static void solve(engine *e, lapack_call *call, bmx_type type, const char *routine, numbers *x,
                  void *words[MAX_LAPACK_WORDS]) {
    const cpu_lapack *cpu = call->cpu;
    char name[32];
    elf_object library;
    snprintf(name, sizeof name, "%s%s%s_%s", cpu->prefix, type_traits(type)->letter, routine,
             cpu->suffix);
    void *solver = find_object((void *)cpu->beside, &library) ? defined_in(&library, name) : NULL;
    if (!solver || (cpu->integer_size == 4 && x->lwork > INT32_MAX)) {
        call->refusal = solver ? "it is too large for a LAPACK with 32-bit integers"
                               : "the CPU's LAPACK lacks a routine that it needs";
        return;
    }
    WORKSPACE(work);
    WORKSPACE(iwork);
    x->work = borrow_on_host(e, &work, type, x->lwork, 1).buffer;
    x->iwork = borrow_on_host(e, &iwork, BMX_I64, x->liwork, 1).buffer;
    for (void **word = words; word < words + MAX_LAPACK_WORDS; word++)
        *word = *word == &x->work ? x->work : *word == &x->iwork ? x->iwork : *word;
    if (e->status == BMX_OK)
        call_solver((bmx_function)solver, words);
    if (x->info != 0)
        call->refusal = "the iteration did not converge";
}

static void keep_identity(engine *e, bmx_operand vectors) {
    engine host = host_engine(e);
    if (vectors.type)
        fill_block(&host, 1, vectors);
}

/* stevr finds a few values and vectors far sooner than stedc finds all. */
static int64_t solve_in_range(engine *e, lapack_call *call, spectral_options o,
                              bmx_operand diagonals, bmx_operand values, bmx_operand vectors) {
    WORKSPACE(support);
    const int64_t n = diagonals.rows;
    numbers x = {n, 20 * n, .liwork = 10 * n};
    int64_t count = 0;
    double room[3];
    const bmx_operand reals = dense_operand(room, values.type, 3, 1, 3);
    set_element(&reals, 0, 0, o.lower);
    set_element(&reals, 1, 0, o.upper);
    set_element(&reals, 2, 0, o.tolerance);
    /* Scaling may have closed the interval. */
    if (o.range == IN_INTERVAL && element_at(&reals, 0, 0) == element_at(&reals, 1, 0))
        return 0;
    void *isuppz = borrow_on_host(e, &support, BMX_I64, n, 2).buffer, *length = at_address(1);
    solve(e, call, values.type, "stevr", &x,
          (void *[MAX_LAPACK_WORDS]){vectors.type ? "V" : "N",
                                     o.range == BY_INDEX ? "I" : "V",
                                     &x.n,
                                     diagonals.buffer,
                                     host_address(&diagonals, 0, 1),
                                     room,
                                     host_address(&reals, 1, 0),
                                     &o.first,
                                     &o.last,
                                     host_address(&reals, 2, 0),
                                     &count,
                                     values.buffer,
                                     vectors.buffer,
                                     &x.n,
                                     isuppz,
                                     &x.work,
                                     &x.lwork,
                                     &x.iwork,
                                     &x.liwork,
                                     &x.info,
                                     length,
                                     length});
    return count;
}

/* The values replace the diagonal. */
static void solve_for_all(engine *e, lapack_call *call, bmx_operand diagonals,
                          bmx_operand vectors) {
    const int64_t n = diagonals.rows;
    numbers x = {n, vectors.type ? 1 + 4 * n + n * n : 2 * n, .liwork = 3 + 5 * n};
    solve(e, call, diagonals.type, "stedc", &x,
          (void *[MAX_LAPACK_WORDS]){vectors.type ? "I" : "N", &x.n, diagonals.buffer,
                                     host_address(&diagonals, 0, 1), vectors.buffer, &x.n, &x.work,
                                     &x.lwork, &x.iwork, &x.liwork, &x.info, at_address(1)});
}

static void copy_column(const bmx_operand *from, const bmx_operand *to, int64_t j) {
    for (int64_t i = 0; i + j < from->rows; i++)
        set_element(to, i, j, element_at(from, i, j));
}

/* Values alone are found in double precision: in single, LAPACK's sterf can lose all but two digits
 * where the diagonal is zero, as a graph's is. Order 2 needs no iteration, and programs count on
 * its closed form to give the same values with vectors and without. */
int64_t solve_tridiagonal(engine *e, lapack_call *call, const spectral_options *options,
                          bmx_operand diagonals, bmx_operand values, bmx_operand vectors) {
    WORKSPACE(w);
    const bmx_type type = vectors.type || diagonals.rows <= 2 ? values.type : BMX_F64;
    const bmx_operand copy = borrow_on_host(e, &w, type, diagonals.rows, 2);
    if (e->status != BMX_OK)
        return 0;
    if (options->range != ALL_VALUES)
        return solve_in_range(e, call, *options, diagonals, values, vectors);
    copy_column(&diagonals, &copy, 0);
    copy_column(&diagonals, &copy, 1);
    if (call->cpu)
        solve_for_all(e, call, copy, vectors);
    else
        keep_identity(e, vectors);
    copy_column(&copy, &values, 0);
    return diagonals.rows;
}

void solve_bidiagonal(engine *e, lapack_call *call, bmx_operand diagonals, bmx_operand values,
                      bmx_operand u, bmx_operand vt) {
    const int64_t n = diagonals.rows;
    numbers x = {n, (u.type ? 3 * n * n : 0) + 4 * n, .liwork = 8 * n};
    double unused;
    void *length = at_address(1);
    if (e->status != BMX_OK)
        return;
    memcpy(values.buffer, diagonals.buffer, (size_t)(n * size_of(values.type)));
    if (!call->cpu) {
        keep_identity(e, u);
        keep_identity(e, vt);
        return;
    }
    solve(e, call, values.type, "bdsdc", &x,
          (void *[MAX_LAPACK_WORDS]){"U", u.type ? "I" : "N", &x.n, values.buffer,
                                     host_address(&diagonals, 0, 1), u.buffer, &x.n, vt.buffer,
                                     &x.n, &unused, &unused, &x.work, &x.iwork, &x.info, length,
                                     length});
}
