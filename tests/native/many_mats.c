/* many_mats COUNT ROWS LENT [THREADS]: each thread keeps LENT small Mats on loan, and adds twice to
 * each of COUNT vectors of ROWS doubles. With several threads, the first also forks meanwhile. */
#include <blasmux.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 8, FORKS = 20 };

static long count, rows, lent, threads;

static void require(bool holds) {
    if (holds)
        return;
    fprintf(stderr, "a check failed; the latest error: %s\n", bmx_error());
    _exit(EXIT_FAILURE);
}

/* The child must find no lock held, and the replicas in order. */
static void free_in_a_child(bmx_mat mat) {
    int status;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(bmx_free(mat) != BMX_OK);
    }
    require(waitpid(child, &status, 0) == child && status == 0);
}

static void *work(void *forks) {
    bmx_mat *mats = calloc((size_t)(count + lent), sizeof *mats), ones;
    bmx_ctx *ctx = NULL;
    void *data;
    require(mats && bmx_open(NULL, &ctx) == BMX_OK);
    require(bmx_new(BMX_F64, BMX_COL_MAJOR, 2, 1, &ones) == BMX_OK);
    require(bmx_fill(ctx, bmx_real(1), ones) == BMX_OK);
    for (long at = count; at < count + lent; at++) {
        require(bmx_new(BMX_F64, BMX_COL_MAJOR, 2, 1, &mats[at]) == BMX_OK);
        require(bmx_copy(ctx, ones, mats[at]) == BMX_OK);
        require(bmx_host(bmx_row(mats[at], 0), BMX_WRITE, &data) == BMX_OK);
    }
    for (long at = 0; at < count; at++)
        require(bmx_new(BMX_F64, BMX_COL_MAJOR, rows, 1, &mats[at]) == BMX_OK);
    for (long step = 0; step < 2 * count; step++) {
        const bmx_mat top = bmx_block(mats[step % count], 0, 0, 2, 1);
        require(bmx_axpy(ctx, bmx_real((double)step + 1), ones, top) == BMX_OK);
        if (forks && step % (1 + 2 * count / FORKS) == 0)
            free_in_a_child(mats[step % count]);
    }
    for (long at = 0; at < count + lent; at++) {
        require(bmx_host(mats[at], BMX_READ, &data) == BMX_OK);
        require(((double *)data)[1] == (double)(at < count ? 2 * at + count + 2 : 1));
        require(bmx_free(mats[at]) == BMX_OK);
    }
    require(bmx_free(ones) == BMX_OK && bmx_close(ctx) == BMX_OK);
    free(mats);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t others[MAX_THREADS] = {0};
    require(argc >= 4);
    count = strtol(argv[1], NULL, 10);
    rows = strtol(argv[2], NULL, 10);
    lent = strtol(argv[3], NULL, 10);
    threads = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
    require(threads <= MAX_THREADS);
    for (int at = 1; at < threads; at++)
        require(pthread_create(&others[at], NULL, work, NULL) == 0);
    work(threads > 1 ? &threads : NULL);
    for (int at = 1; at < threads; at++)
        pthread_join(others[at], NULL);
    printf("%lld\n", (long long)bmx_count(BMX_BYTES_UPLOADED));
    return EXIT_SUCCESS;
}
