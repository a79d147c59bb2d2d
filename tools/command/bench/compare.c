/* Timing the sides in turn, and checking every result. */
#include "bench/side.h"
#include "routine/call.h"
#include "suite/oracle.h"

#include <stdlib.h>
#include <string.h>

enum { WARM_UP_ROUNDS = 2, ORACLE_LINES = 24, MAX_ROUNDS = 41 };

static const double batch_seconds = 2e-3, sampling_seconds = 1, oracle_products = 1e7;

/* A side's last result that was checked: the same bits need no second look. */
typedef struct {
    char *outputs[3];
    double *seconds, *device_seconds;
    int64_t calls;
    double error;
} record;

static bool keep_if_new(const problem *p, record *r) {
    bool is_new = false;
    for (int slot = BMX_B; slot <= BMX_C; slot++) {
        const array *a = &p->arrays[slot];
        if (!a->is_output ||
            (r->outputs[slot] && !memcmp(r->outputs[slot], a->now, array_bytes(a))))
            continue;
        if (!r->outputs[slot] && !(r->outputs[slot] = malloc(array_bytes(a))))
            refuse("no memory to keep a result");
        memcpy(r->outputs[slot], a->now, array_bytes(a));
        is_new = true;
    }
    return is_new;
}

static double part_at(const array *c, const char *memory, int64_t at) {
    const void *parts = memory;
    if (is_half(c->type))
        return (double)get_number(c, memory, at).re;
    return is_double(c->type) ? ((const double *)parts)[at] : ((const float *)parts)[at];
}

/* The largest difference between two results, where not both are guard values. */
static double largest_difference(const array *c, const char *other) {
    double largest = 0;
    if (!other || memcmp(c->now, other, array_bytes(c)) == 0)
        return 0;
    for (int64_t at = 0; at < c->total * max(1, c->members) * (is_complex(c->type) ? 2 : 1); at++) {
        const double ours = part_at(c, c->now, at), theirs = part_at(c, other, at);
        if (isnan(ours) != isnan(theirs))
            return INFINITY;
        largest = fabs(ours - theirs) > largest ? fabs(ours - theirs) : largest;
    }
    return largest;
}

/* A large product is too much for the oracle. It judges a grid of elements, and all the rest must
 * agree with blasmux's result within twice the largest bound that it met. */
static double error_of(const problem *p, const side *c, const record *first) {
    const array *output = &p->arrays[BMX_C];
    const double products = p->routine->product ? (double)output->rows * (double)output->cols *
                                                      (double)p->routine->product(p).inner
                                                : 0;
    const judging how = {.max_lines = products > oracle_products ? ORACLE_LINES : 0};
    /* Vendors' own iamax are among the known differences, so only its time counts. */
    if (c->kind == VENDOR && p->routine->operation == BMX_OP_IAMAX && !c->device.info->is_host)
        return 0;
    const verdict v = judge_outputs(p, how);
    if (!how.max_lines ||
        (c->kind == VENDOR && !c->is_resident && output->ld != run_length(output)))
        return v.worst;
    const double apart = largest_difference(output, first->outputs[BMX_C]);
    return fmax(v.worst, apart == 0 ? 0 : apart / (double)(2 * v.largest_bound));
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void summarise(double *seconds, int count, measurement *result) {
    qsort(seconds, (size_t)count, sizeof *seconds, by_value);
    result->seconds = (seconds[count / 2] + seconds[(count - 1) / 2]) / 2;
    result->fastest = seconds[0];
    result->slowest = seconds[count - 1];
}

static void sample(problem *p, side *c, record *r, const record *first, int round) {
    time_calls(c, p, r->calls, &r->seconds[round], &r->device_seconds[round]);
    if (keep_if_new(p, r))
        r->error = fmax(r->error, error_of(p, c, first));
}

/* Gives the seconds that a round then takes. */
static double warm_up(problem *p, side *sides, record *records, int count) {
    double start = 0;
    for (int round = 0, rounds = WARM_UP_ROUNDS; round < rounds; round++) {
        start = seconds_now();
        for (int at = 0; at < count; at++) {
            sample(p, &sides[at], &records[at], records, 0);
            /* A call that reads its output gives another result each time, so it goes alone. */
            if (reads_output(p))
                continue;
            const int64_t before = records[at].calls;
            records[at].calls = (int64_t)fmin(1e5, 1 + batch_seconds / records[at].seconds[0]);
            /* A lone call is slow, above all after the oracle, and a side with a shorter batch than
             * another would bear more of the wait at its end. */
            if (records[at].calls > 2 * before && round + 1 == rounds)
                rounds++;
        }
    }
    return seconds_now() - start;
}

static measurement result_of(const bench_request *asked, const problem *p, const side *c,
                             const record *r, int rounds) {
    const bmx_args args = host_arguments(p);
    bmx_call views = describe(&args);
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        views.operand[slot].type = (uint8_t)p->arrays[slot].type;
        views.operand[slot].batch_count = p->arrays[slot].members;
    }
    measurement result = {.routine = routine_name(views.routine, views.type),
                          .side = c->name,
                          .m = args.m,
                          .n = args.n,
                          .k = args.k,
                          .flops = flops_of(&views),
                          .bytes = bytes_read(&views) + bytes_written(&views),
                          .error = r->error,
                          .is_right = r->error <= asked->tolerance};
    summarise(r->device_seconds, rounds, &result);
    result.device_seconds = result.seconds;
    summarise(r->seconds, rounds, &result);
    return result;
}

void compare_sides(const bench_request *asked, problem *p, measurement *results) {
    const int count = 1 + asked->peer_count;
    const size_t room = (size_t)max(asked->repeats, MAX_ROUNDS);
    side sides[1 + MAX_PEERS];
    record records[1 + MAX_PEERS];
    pinning pins;
    pin_arrays(asked, p, &pins);
    for (int at = 0; at < count; at++) {
        prepare_side(&sides[at], asked, at ? asked->peers[at - 1] : NULL, p);
        records[at] = (record){.seconds = calloc(2 * room, sizeof(double)), .calls = 1};
        if (!records[at].seconds)
            refuse("no memory for the samples");
        records[at].device_seconds = records[at].seconds + room;
    }
    const double round_seconds = warm_up(p, sides, records, count);
    const int rounds = asked->repeats ? asked->repeats
                                      : (int)fmin(MAX_ROUNDS, 5 + sampling_seconds / round_seconds);
    for (int round = 0; round < rounds; round++) {
        show_progress("m=%lld n=%lld k=%lld: round %d of %d", (long long)p->args.m,
                      (long long)p->args.n, (long long)p->args.k, round + 1, rounds);
        for (int turn = 0; turn < count; turn++) {
            const int at = side_at(round, turn, count);
            sample(p, &sides[at], &records[at], records, round);
        }
    }
    show_progress("%s", "");
    for (int at = 0; at < count; at++) {
        results[at] = result_of(asked, p, &sides[at], &records[at], rounds);
        results[at].speedup = results[at].seconds / results[0].seconds;
        close_side(&sides[at]);
        free(records[at].seconds);
        free(records[at].outputs[BMX_B]);
        free(records[at].outputs[BMX_C]);
    }
    unpin_arrays(p, &pins);
}
