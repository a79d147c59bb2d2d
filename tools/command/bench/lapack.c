/* LAPACK's routines, beside other libraries' on the CPU. */
#include "suite/lapack.h"
#include "bench/bench.h"

#include <stdlib.h>

enum { USUAL_ROUNDS = 5 };

static bmx_args sized(const bench_request *asked, int64_t size) {
    bmx_args args = asked->args;
    int64_t *const sizes[] = {&args.m, &args.n, &args.k};
    for (int at = 0; at < COUNT_OF(sizes); at++)
        *sizes[at] = *sizes[at] < 0 ? size : *sizes[at];
    args.layout = 0;
    for (int slot = BMX_A; slot <= BMX_B; slot++)
        args.operand[slot].ld = args.operand[slot].ld ? args.operand[slot].ld : min_ld(&args, slot);
    const routine_row *row = &routine_table[args.routine];
    const int invalid = first_invalid(&args);
    if (invalid)
        refuse("--%s is too small", argument_name(row, row->args[invalid - 1]));
    if (!suits_lapack(&args) || (takes_argument(row, ARG_K) && args.k == 0))
        refuse("%s does not take those sizes with that --transa",
               routine_name(args.routine, args.type));
    refuse_beyond_memory(4 * (double)size_of(args.type) * (double)max(args.m, args.n) *
                         (double)(args.n + args.k));
    return args;
}

typedef struct {
    const bench_request *asked;
    bmx_ctx *ctx; /* NULL unless blasmux works on Mats */
    bmx_function functions[1 + MAX_PEERS];
} sides;

static double time_side(const sides *all, int side, lapack_problem *p) {
    double seconds;
    const bmx_status status = side == 0 && all->ctx
                                  ? run_on_mats(p, all->ctx, all->asked->args.layout, &seconds)
                                  : run_by_fortran(p, all->functions[side], &seconds);
    if (status == BMX_ERR_UNSUPPORTED)
        refuse(all->ctx ? "the native API has no %s, so its --mode is roundtrip"
                        : "%s needs liblapack.so.3, which cannot be loaded",
               routine_table[p->args.routine].key);
    must(status);
    return seconds;
}

/* Round 0 warms up. The last round's results are judged. */
static void measure(const sides *all, int64_t size, measurement *results) {
    const bench_request *asked = all->asked;
    const int count = 1 + asked->peer_count,
              rounds = asked->repeats ? asked->repeats : USUAL_ROUNDS;
    double *seconds = calloc((size_t)count * (size_t)(rounds + 1), sizeof *seconds);
    lapack_problem p;
    if (!seconds || !fill_lapack(&p, sized(asked, size), 1))
        refuse("no memory for the size %lld", (long long)size);
    const workload load = workload_of(&p.call.views, true);
    for (int round = 0; round <= rounds; round++)
        for (int turn = 0; turn < count; turn++) {
            const int side = side_at(round, turn, count);
            double *samples = seconds + (ptrdiff_t)side * (rounds + 1);
            show_progress("size %lld: round %d of %d", (long long)size, round, rounds);
            samples[round] = time_side(all, side, &p);
            if (round < rounds)
                continue;
            results[side] = (measurement){routine_name(p.args.routine, p.args.type),
                                          side ? asked->peers[side - 1] : "blasmux",
                                          size,
                                          p.args.m,
                                          p.args.n,
                                          p.args.k,
                                          .device_seconds = NAN,
                                          .flops = load.flops,
                                          .bytes = load.read + load.written,
                                          .error = judge_lapack(&p).worst};
            results[side].is_right = results[side].error <= asked->tolerance;
            summarise(samples + 1, rounds, &results[side]);
        }
    for (int side = 0; side < count; side++)
        results[side].speedup = results[side].seconds / results[0].seconds;
    show_progress("%s", "");
    free_lapack(&p);
    free(seconds);
}

int measure_lapack(const bench_request *asked, measurement *results) {
    const int count = 1 + asked->peer_count;
    sides all = {asked, NULL, {NULL}};
    for (int at = 0; at < asked->size_count; at++)
        sized(asked, asked->sizes[at]);
    if (asked->mode == ZERO_COPY || asked->offset ||
        (asked->mode != RESIDENT && asked->args.layout == BMX_ROW_MAJOR))
        refuse("LAPACK's routines take no --offset or zerocopy, and --order row only on Mats");
    for (int at = 0; at < asked->peer_count; at++)
        if (!(all.functions[1 + at] =
                  lapack_function_in(load_peer(asked->peers[at]), &asked->args)))
            refuse("--peer: %s has no %s", asked->peers[at],
                   routine_name(asked->args.routine, asked->args.type));
    must(bmx_private_select(asked->backend));
    if (asked->mode == RESIDENT)
        must(bmx_open(asked->backend ? asked->backend : "auto", &all.ctx));
    all.functions[0] = standard_lapack_function(&asked->args);
    for (int at = 0; at < asked->size_count; at++)
        measure(&all, asked->sizes[at], results + (ptrdiff_t)at * count);
    must(bmx_close(all.ctx));
    return count * asked->size_count;
}
