/* Under copying_driver.c: another thread writes all that a call's outputs leave free in their
 * pages, and none of it may be undone. */
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum { N = 20, LD = 23, BEFORE = 5, SIZE = BEFORE + 2 * LD * N };

static float ones[N * N], memory[SIZE], *const c = memory + BEFORE;
static bool is_output[SIZE];
static float generation;

static void *write_neighbours(void *unused) {
    generation++;
    for (int at = 0; at < SIZE; at++)
        if (!is_output[at])
            memory[at] = generation;
    return unused;
}

static void let_other_thread_write(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, write_neighbours, NULL) == 0)
        pthread_join(thread, NULL);
}

/* The outputs are N columns, or their upper triangle, and start as 1. */
static void prepare(int rows, int ld, bool is_triangle) {
    generation = 0;
    for (int at = 0; at < SIZE; at++) {
        const int i = (at - BEFORE) % ld, j = (at - BEFORE) / ld;
        is_output[at] = at >= BEFORE && j < N && i < rows && (!is_triangle || i <= j);
        memory[at] = is_output[at];
    }
}

static int check(const char *name, float expected) {
    int undone = 0, wrong = 0;
    for (int at = 0; at < SIZE; at++) {
        undone += !is_output[at] && memory[at] != generation;
        wrong += is_output[at] && memory[at] != expected;
    }
    printf("%s: %g copies, %d writes undone, %d wrong\n", name, generation, undone, wrong);
    return generation == 0 || undone || wrong;
}

int main(void) {
    void (**hook)(void) = (void (**)(void))dlsym(RTLD_DEFAULT, "while_copied");
    if (!hook)
        return 2;
    *hook = let_other_thread_write;
    for (int at = 0; at < N * N; at++)
        ones[at] = 1;
    int failures = 0;
    for (int beta = 0; beta < 2; beta++)
        for (int ld = N; ld <= LD; ld += LD - N) {
            prepare(N, ld, false);
            cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, ones, N, ones, N,
                        (float)beta, c, ld);
            failures += check(ld == N ? "sgemm" : "sgemm with gaps", (float)(N + beta));
        }
    prepare(N, N, true);
    cblas_ssyrk(CblasColMajor, CblasUpper, CblasNoTrans, N, N, 1, ones, N, 1, c, N);
    failures += check("ssyrk", N + 1);
    prepare(1, 3, false);
    cblas_saxpy(N, 2, ones, 1, c, 3);
    failures += check("saxpy", 3);
    prepare(2, 3, false);
    cblas_srot(N, c, 3, c + 1, 3, 2, 0);
    failures += check("srot", 2);
    return failures != 0;
}
