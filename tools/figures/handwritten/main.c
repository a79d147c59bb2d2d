/* handwritten-peers SECTION: each section has a process, so that a failure loses no other. */
#include "base/numbers.h"
#include "compare.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 201, WARM_UP_ROUNDS = 2, WORKSPACE_BYTES = 32 << 20 };

bmx_ctx *ctx;
cudaStream_t stream;
cublasHandle_t cublas;
static bool is_any_wrong;

void must(int status, const char *what) {
    if (status != 0) {
        fprintf(stderr, "%s gave %d. %s\n", what, status, bmx_error());
        exit(EXIT_FAILURE);
    }
}

double our_seconds(double start) {
    MUST(bmx_wait(ctx));
    return seconds_now() - start;
}

double peer_seconds(double start) {
    MUST(cudaStreamSynchronize(stream));
    return seconds_now() - start;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void compare(const comparison *c, void *work) {
    double seconds[MAX_SIDES][MAX_ROUNDS], distances[MAX_SIDES] = {0};
    int count = 0;
    MUST(c->rounds % 2 == 0 || c->rounds > MAX_ROUNDS);
    while (count < MAX_SIDES && c->sides[count].run)
        count++;
    for (int round = -WARM_UP_ROUNDS; round < c->rounds; round++)
        for (int turn = 0; turn < count; turn++) {
            /* The order reverses, since the card slows as it warms. blasmux opens the last round.
             */
            const int at = round % 2 ? count - 1 - turn : turn;
            seconds[at][round < 0 ? 0 : round] = c->sides[at].run(work);
            if (round == c->rounds - 1 && c->sides[at].check)
                distances[at] = c->sides[at].check(work);
        }
    for (int at = 0; at < count; at++)
        qsort(seconds[at], (size_t)c->rounds, sizeof(double), by_value);
    for (int at = 1; at < count; at++) {
        const bool agrees = distances[at] <= c->tolerance;
        is_any_wrong |= !agrees;
        printf("{\"name\":\"%s\",\"peer\":\"%s\",\"ours\":%.6g,\"theirs\":%.6g,\"check\":", c->name,
               c->sides[at].name, seconds[0][c->rounds / 2], seconds[at][c->rounds / 2]);
        printf(agrees ? "\"ok\"}\n" : "\"the results differ by %.3g\"}\n", distances[at]);
    }
    fflush(stdout);
}

/* With the workspace that NVIDIA advises, cuBLAS allocates nothing in a call or a graph. */
static void start_libraries(void) {
    void *workspace;
    MUST(bmx_open("cuda", &ctx));
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MUST(cublasCreate(&cublas));
    MUST(cublasSetStream(cublas, stream));
    MUST(cudaMalloc(&workspace, WORKSPACE_BYTES));
    MUST(cublasSetWorkspace(cublas, workspace, WORKSPACE_BYTES));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } sections[] = {{"chain", compare_chain},       {"reflectors", compare_reflectors},
                    {"queueing", compare_queueing}, {"level3", compare_level3},
                    {"sparse", compare_sparse},     {"factor", compare_factorizations}};
    for (int at = 0; argc == 2 && at < COUNT_OF(sections); at++)
        if (strcmp(argv[1], sections[at].name) == 0) {
            start_libraries();
            sections[at].run();
            MUST(bmx_close(ctx));
            return is_any_wrong ? EXIT_FAILURE : EXIT_SUCCESS;
        }
    fputs("usage: handwritten-peers chain|reflectors|queueing|level3|sparse|factor\n", stderr);
    return 2;
}
