/* The host's time to queue a small call, with room left in the queue. The peer is the very function
 * beneath ours. */
#include "base/numbers.h"
#include "compare.h"

enum { ORDER = 256, SMALL = 32, CALLS = 200 };
enum { A, B, C, OPERANDS };

typedef struct {
    operand operands[OPERANDS];
    bool multiplies;
} trial;

static const double one = 1, zero = 0, tiny = 1e-4;

static double ours(void *work) {
    const trial *t = work;
    bmx_mat m[OPERANDS];
    for (int at = A; at < OPERANDS; at++)
        m[at] = bmx_block(t->operands[at].mat, 0, 0, SMALL, t->multiplies ? SMALL : 1);
    const double start = seconds_now();
    for (int call = 0; call < CALLS; call++)
        MUST(t->multiplies ? bmx_gemm(ctx, bmx_real(1), m[A], m[B], bmx_real(0), m[C])
                           : bmx_axpy(ctx, bmx_real(tiny), m[A], m[C]));
    const double seconds = seconds_now() - start;
    our_seconds(start);
    return seconds / CALLS;
}

static double theirs(void *work) {
    const trial *t = work;
    double *a = t->operands[A].array, *b = t->operands[B].array, *c = t->operands[C].array;
    const double start = seconds_now();
    for (int call = 0; call < CALLS; call++)
        MUST(t->multiplies ? cublasDgemm_64(cublas, CUBLAS_OP_N, CUBLAS_OP_N, SMALL, SMALL, SMALL,
                                            &one, a, ORDER, b, ORDER, &zero, c, ORDER)
                           : cublasDaxpy_64(cublas, SMALL, &tiny, a, 1, c, 1));
    const double seconds = seconds_now() - start;
    peer_seconds(start);
    return seconds / CALLS;
}

/* Both sides have made the same number of calls. */
static double check(void *work) {
    const operand *c = &((const trial *)work)->operands[C];
    return distance(c->mat, c->array);
}

void compare_queueing(void) {
    trial t = {.multiplies = false};
    comparison c = {"queueing daxpy, n = 32", .rounds = 101, .tolerance = 1e-11,
                    .sides = {{"blasmux", ours, NULL}, {"cuBLAS", theirs, check}}};
    for (int at = A; at < OPERANDS; at++)
        t.operands[at] = random_operand(ORDER, ORDER, 1);
    compare(&c, &t);
    t.multiplies = true;
    c.name = "queueing dgemm, n = 32";
    compare(&c, &t);
}
