/* soak CALLS: mixed calls from four threads, which are replaced after each round. Memory must not
 * grow after the first rounds have filled the pools. */
#include "product.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 50, WARMING_ROUNDS = 15, CALLS_IN_MIX = 8, LARGEST = 24 };
/* Threads that meet for the first time late in the run may still add a few blocks to the pools. */
enum { DEVICE_SLACK = 256 << 10, HOST_SLACK = 4 << 20, RINGS_OF_A_THREAD = 4 << 20 };

static int mixes_per_round;

static void standard_mix(int n) {
    double *a = filled((size_t)n * (size_t)n, 1), *x = filled((size_t)n, 2);
    double *y = filled((size_t)n, 1);
    check_product(n);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, a, n, x, 1, 1, y, -1);
    cblas_daxpy(n, 2, x, 1, y, 1);
    REQUIRE(cblas_ddot(n, x, 1, y, 1) == 2 * n * (2 * n + 5));
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, n, a, n, x, 1);
    REQUIRE(x[0] == 2 && x[n - 1] == 0);
    free(a);
    free(x);
    free(y);
}

static void native_mix(bmx_ctx *ctx, int n) {
    double *ones = filled((size_t)n * (size_t)n, 1), sum;
    bmx_mat a, c, result;
    REQUIRE_OK(bmx_wrap(BMX_F64, BMX_COL_MAJOR, n, n, ones, n, &a));
    REQUIRE_OK(bmx_new(BMX_F64, BMX_COL_MAJOR, n, n, &c));
    REQUIRE_OK(bmx_wrap(BMX_F64, BMX_COL_MAJOR, 1, 1, &sum, 1, &result));
    REQUIRE_OK(bmx_gemm(ctx, bmx_real(1), a, bmx_t(a), bmx_real(0), c));
    REQUIRE_OK(bmx_axpy(ctx, bmx_real(1), a, c));
    REQUIRE_OK(bmx_asum(ctx, c, result));
    REQUIRE(bmx_free(a) == BMX_OK && bmx_free(c) == BMX_OK && bmx_free(result) == BMX_OK);
    REQUIRE(sum == n * n * (n + 1));
    free(ones);
}

static void *work(void *unused) {
    bmx_ctx *ctx;
    REQUIRE_OK(bmx_open(NULL, &ctx));
    for (int mix = 0; mix < mixes_per_round; mix++) {
        const int n = 2 + mix * 7 % (LARGEST - 1);
        standard_mix(n);
        native_mix(ctx, n);
    }
    REQUIRE_OK(bmx_close(ctx));
    return unused;
}

typedef struct {
    long long host, device, pinned;
} memory;

static memory memory_now(void) {
    char text[256], *resident;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(text, sizeof text, file) && (resident = strchr(text, ' ')));
    fclose(file);
    return (memory){strtoll(resident, NULL, 10) * getpagesize(), bmx_count(BMX_DEVICE_BYTES),
                    bmx_count(BMX_PINNED_BYTES)};
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    mixes_per_round = number_from(argv[1]) / (ROUNDS * THREADS * CALLS_IN_MIX);
    memory warm = {0};
    for (int round = 1; round <= ROUNDS; round++) {
        pthread_t threads[THREADS];
        for (int at = 0; at < THREADS; at++)
            REQUIRE(pthread_create(&threads[at], NULL, work, NULL) == 0);
        for (int at = 0; at < THREADS; at++)
            pthread_join(threads[at], NULL);
        if (round == WARMING_ROUNDS)
            warm = memory_now();
    }
    const memory end = memory_now();
    printf("%d calls. Bytes once warm, and at the end: host %lld, %lld; device %lld, %lld; "
           "pinned %lld, %lld\n",
           mixes_per_round * ROUNDS * THREADS * CALLS_IN_MIX, warm.host, end.host, warm.device,
           end.device, warm.pinned, end.pinned);
    fflush(stdout);
    REQUIRE(end.device - warm.device <= DEVICE_SLACK);
    REQUIRE(end.pinned <= (long long)THREADS * RINGS_OF_A_THREAD);
#ifndef __SANITIZE_THREAD__
    REQUIRE(end.host - warm.host <= HOST_SLACK + end.pinned - warm.pinned);
#endif
    return EXIT_SUCCESS;
}
