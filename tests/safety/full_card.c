/* dgemm at n = 8192, with all but 200 MiB of the card taken once the context is up. */
#include "product.h"

#include <cuda_runtime_api.h>

enum { N = 8192, MIB = 1 << 20, LEFT_MIB = 200 };

static size_t free_bytes(void) {
    size_t free_now, total;
    REQUIRE(cudaMemGetInfo(&free_now, &total) == cudaSuccess);
    return free_now;
}

static void fill_card(void) {
    const size_t left = (size_t)LEFT_MIB * MIB;
    void *taken;
    for (size_t piece = (size_t)1 << 36; piece >= MIB; piece /= 2)
        while (free_bytes() >= left + piece && cudaMalloc(&taken, piece) == cudaSuccess)
            continue;
    REQUIRE(free_bytes() < left + 2UL * MIB);
}

/* A and B are outer products of these, so each element of their product is known exactly. */
static double small_number(int64_t at, int64_t period) {
    return (double)(at % period - 2);
}

int main(void) {
    double *a = filled((size_t)N * N, 0), *b = filled((size_t)N * N, 0);
    double *c = filled((size_t)N * N, 1), inner = 0;
    for (int64_t j = 0; j < N; j++) {
        inner += small_number(j, 11) * small_number(j, 13);
        for (int64_t i = 0; i < N; i++) {
            a[i + j * N] = small_number(i, 7) * small_number(j, 11);
            b[i + j * N] = small_number(i, 13) * small_number(j, 5);
        }
    }
    fill_card();
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 2, c, N);
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = 0; i < N; i++)
            REQUIRE(c[i + j * N] == small_number(i, 7) * inner * small_number(j, 5) + 2);
    free(a);
    free(b);
    free(c);
    return EXIT_SUCCESS;
}
