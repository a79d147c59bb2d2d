#include "compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 201, WARM_UP_ROUNDS = 2 };

bmx_ctx *ctx;

void must(int status, const char *what) {
    if (status != 0) {
        fprintf(stderr, "%s gave %d. %s\n", what, status, bmx_error());
        exit(EXIT_FAILURE);
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void compare(const char *name, side ours, side theirs, void *work, int rounds) {
    double seconds[2][MOST_ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < rounds; round++)
        for (int turn = 0; turn < 2; turn++) {
            /* Turning round, since the card slows as it warms. */
            const int at = turn ^ (round & 1);
            seconds[at][round < 0 ? 0 : round] = (at ? theirs : ours)(work);
        }
    for (int at = 0; at < 2; at++)
        qsort(seconds[at], (size_t)rounds, sizeof(double), by_value);
    printf("{\"name\":\"%s\",\"ours\":%.6g,\"theirs\":%.6g}\n", name, seconds[0][rounds / 2],
           seconds[1][rounds / 2]);
    fflush(stdout);
}

void require_near(const char *name, double ours, double theirs) {
    if (!(fabs(ours - theirs) <= 1e-10 * fabs(theirs))) {
        fprintf(stderr, "%s: blasmux gives %.17g, and the vendor %.17g\n", name, ours, theirs);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    MUST(bmx_open("cuda", &ctx));
    const char *which = argc > 1 ? argv[1] : "";
    (strcmp(which, "sparse") == 0   ? compare_sparse
     : strcmp(which, "level3") == 0 ? compare_level3
                                    : compare_dense)();
    return bmx_close(ctx);
}
