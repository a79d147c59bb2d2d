/* Householder reflectors. NVIDIA's libraries have no larfg, but the QR factorization of a single
 * column is one. LAPACK works on host memory, and pays for no transfer. */
#include "base/numbers.h"
#include "compare.h"

#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 1024, COLUMNS = 64, ELEMENTS = LENGTH * COLUMNS };
typedef void (*larfg_function)(const int *n, double *alpha, double *x, const int *step,
                               double *tau);

typedef struct {
    bool is_batched;
    operand input, columns, taus;
    double **column_pointers, **tau_pointers; /* on the device */
    cusolverDnHandle_t solver;
    void *workspace, *info;
    int workspace_length;
    larfg_function larfg;
    double host_input[ELEMENTS], host_columns[ELEMENTS], host_taus[COLUMNS];
} operands;

static double ours(void *work) {
    const operands *o = work;
    const bmx_mat columns = o->columns.mat, taus = o->taus.mat;
    const bmx_mat alphas = bmx_row(columns, 0), x = bmx_block(columns, 1, 0, LENGTH - 1, COLUMNS);
    MUST(bmx_copy(ctx, o->input.mat, columns));
    MUST(bmx_wait(ctx));
    const double start = seconds_now();
    for (int j = 0; !o->is_batched && j < COLUMNS; j++)
        MUST(bmx_larfg(ctx, bmx_col(alphas, j), bmx_col(x, j), bmx_col(taus, j)));
    if (o->is_batched)
        MUST(bmx_larfg_cols(ctx, alphas, x, taus));
    return our_seconds(start);
}

/* The taus become NaN, so that no peer passes on another's. */
static void restore_device(const operands *o) {
    MUST(cudaMemsetAsync(o->taus.array, 0xff, COLUMNS * sizeof(double), stream));
    MUST(cublasDcopy(cublas, ELEMENTS, o->input.array, 1, o->columns.array, 1));
    MUST(cudaStreamSynchronize(stream));
}

static double by_cublas(void *work) {
    const operands *o = work;
    const int batch = o->is_batched ? COLUMNS : 1;
    int info = 0;
    restore_device(o);
    const double start = seconds_now();
    for (int j = 0; j < COLUMNS; j += batch)
        MUST(cublasDgeqrfBatched(cublas, LENGTH, 1, o->column_pointers + j, LENGTH,
                                 o->tau_pointers + j, &info, batch) ||
             info);
    return peer_seconds(start);
}

static double by_cusolver(void *work) {
    const operands *o = work;
    restore_device(o);
    const double start = seconds_now();
    for (int64_t j = 0; j < COLUMNS; j++)
        MUST(cusolverDnDgeqrf(o->solver, LENGTH, 1, o->columns.array + j * LENGTH, LENGTH,
                              o->taus.array + j, o->workspace, o->workspace_length, o->info));
    return peer_seconds(start);
}

static double by_lapack(void *work) {
    operands *o = work;
    const int length = LENGTH, step = 1;
    memcpy(o->host_columns, o->host_input, sizeof o->host_columns);
    const double start = seconds_now();
    for (int64_t j = 0; j < COLUMNS; j++) {
        double *column = o->host_columns + j * LENGTH;
        o->larfg(&length, column, column + 1, &step, &o->host_taus[j]);
    }
    return seconds_now() - start;
}

static double check_device(void *work) {
    const operands *o = work;
    return distance(o->columns.mat, o->columns.array) + distance(o->taus.mat, o->taus.array);
}

static double check_host(void *work) {
    const operands *o = work;
    return distance(o->columns.mat, o->host_columns) + distance(o->taus.mat, o->host_taus);
}

static double **pointers_to(double *first, int64_t stride) {
    double *pointers[COLUMNS];
    void *copy;
    for (int j = 0; j < COLUMNS; j++)
        pointers[j] = first + j * stride;
    MUST(cudaMalloc(&copy, sizeof pointers));
    MUST(cudaMemcpy(copy, pointers, sizeof pointers, cudaMemcpyHostToDevice));
    MUST(cudaDeviceSynchronize());
    return copy;
}

/* OpenBLAS's is the quicker. Deep binding keeps its calls to BLAS out of blasmux. */
static larfg_function load_larfg(void) {
    static const char *const names[] = {"libopenblas.so.0", "liblapack.so.3"};
    for (int at = 0; at < COUNT_OF(names); at++) {
        void *library = dlopen(names[at], RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
        void *function = library ? dlsym(library, "dlarfg_") : NULL;
        if (function)
            return (larfg_function)function;
    }
    fputs("LAPACK is left out: neither libopenblas.so.0 nor liblapack.so.3 has dlarfg_\n", stderr);
    return NULL;
}

static void prepare(operands *o) {
    o->input = random_operand(LENGTH, COLUMNS, 1);
    o->columns = random_operand(LENGTH, COLUMNS, 1);
    o->taus = random_operand(1, COLUMNS, 1);
    o->column_pointers = pointers_to(o->columns.array, LENGTH);
    o->tau_pointers = pointers_to(o->taus.array, 1);
    o->larfg = load_larfg();
    MUST(bmx_read(o->input.mat, BMX_COL_MAJOR, o->host_input, LENGTH));
    MUST(cusolverDnCreate(&o->solver));
    MUST(cusolverDnSetStream(o->solver, stream));
    MUST(cusolverDnDgeqrf_bufferSize(o->solver, LENGTH, 1, o->columns.array, LENGTH,
                                     &o->workspace_length));
    MUST(cudaMalloc(&o->workspace, ((size_t)o->workspace_length + 1) * sizeof(double)));
    MUST(cudaMalloc(&o->info, sizeof(int)));
}

void compare_reflectors(void) {
    static operands o;
    prepare(&o);
    const side blasmux = {"blasmux", ours, NULL};
    const side batched_qr = {"cuBLAS's geqrfBatched", by_cublas, check_device};
    const side qr = {"cuSOLVER's geqrf", by_cusolver, check_device};
    const side lapack = {"LAPACK's larfg, on the CPU", o.larfg ? by_lapack : NULL, check_host};
    compare(&(comparison){"64 reflectors of length 1024, in turn", .rounds = 41, .tolerance = 1e-12,
                          .sides = {blasmux, batched_qr, qr, lapack}},
            &o);
    o.is_batched = true;
    compare(&(comparison){"the same, batched", .rounds = 41, .tolerance = 1e-12,
                          .sides = {blasmux, batched_qr, lapack}},
            &o);
}
