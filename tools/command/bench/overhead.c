/* The smallest calls, through blasmux and straight to its CPU library. */
#include "bench/bench.h"
#include "device/catalog.h"

#include <cblas.h>

#include <math.h>

enum { BATCHES = 301, CALLS = 20000, LENGTH = 8, ORDER = 4 };

static const double x[ORDER * ORDER] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

/* Each makes a batch of calls, and says whether the results were right. */
static bool call_ddot(bmx_function function) {
    __typeof__(cblas_ddot) *ddot = (__typeof__(cblas_ddot) *)function;
    int wrong = 0;
    for (int call = 0; call < CALLS; call++)
        wrong += ddot(LENGTH, x, 1, x, 1) != 204;
    return wrong == 0;
}

static bool call_dgemm(bmx_function function) {
    __typeof__(cblas_dgemm) *dgemm = (__typeof__(cblas_dgemm) *)function;
    double c[ORDER * ORDER];
    for (int call = 0; call < CALLS; call++)
        dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, x, ORDER, x, ORDER,
              0, c, ORDER);
    return c[0] == 90 && c[ORDER * ORDER - 1] == 600;
}

/* The least time stands for each: anything more is the machine's noise. */
static void time_in_turns(bool (*batch)(bmx_function), const bmx_function functions[2],
                          measurement like, measurement results[2]) {
    double seconds[2][BATCHES];
    bool is_right[2] = {true, true};
    for (int round = 0; round < BATCHES; round++)
        for (int at = 0; at < 2; at++) {
            const double start = seconds_now();
            is_right[at] &= batch(functions[at]);
            seconds[at][round] = (seconds_now() - start) / CALLS;
        }
    for (int at = 0; at < 2; at++) {
        results[at] = like;
        summarise(seconds[at], BATCHES, &results[at]);
        results[at].side = at ? "vendor" : "blasmux";
        results[at].seconds = results[at].fastest;
        results[at].device_seconds = NAN;
        results[at].is_right = is_right[at];
        results[at].speedup = results[at].seconds / results[0].seconds;
    }
}

int measure_overhead(const bench_request *asked, measurement *results) {
    bmx_ctx *ctx;
    raw_device host;
    int size;
    if (bmx_private_select(asked->backend) != BMX_OK || bmx_open(asked->backend, &ctx) != BMX_OK ||
        bmx_private_device(ctx, &host) != BMX_OK)
        refuse("%s", bmx_error());
    if (!host.info->is_host)
        refuse("overhead is about calls that stay on the CPU, and --backend has no %s",
               host_backend_name());
    const bmx_function ddots[] = {
        (bmx_function)cblas_ddot,
        host.backend->host->cblas_function(host.handle, BMX_VARIANT(BMX_DOT, BMX_F64), &size)};
    const bmx_function dgemms[] = {
        (bmx_function)cblas_dgemm,
        host.backend->host->cblas_function(host.handle, BMX_VARIANT(BMX_GEMM, BMX_F64), &size)};
    time_in_turns(call_ddot, ddots,
                  (measurement){"ddot", .size = LENGTH, .n = LENGTH, .flops = 2 * LENGTH,
                                .bytes = 16 * LENGTH},
                  results);
    time_in_turns(call_dgemm, dgemms,
                  (measurement){"dgemm", .size = ORDER, ORDER, ORDER, ORDER,
                                .flops = 2 * ORDER * ORDER * ORDER, .bytes = 3 * sizeof x},
                  results + 2);
    bmx_close(ctx);
    return 4;
}
