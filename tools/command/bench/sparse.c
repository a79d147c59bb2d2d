/* Timing sparse routines and solvers, with the backends taking turns. */
#include "bench/sparse.h"

#include "bench/side.h"
#include "routine/host.h"
#include "suite/matrices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_COLUMNS = 16, USUAL_ROUNDS = 7, ITERATIONS = 200, BYTES_PER_GENERATED_ROW = 400 };

static const double batch_seconds = 5e-3;

static void call_once(sparse_trial *t, bmx_ctx *ctx) {
    const bmx_args *args = &t->asked->args;
    bmx_solver_options options = bmx_solver_defaults();
    options.max_iterations = ITERATIONS;
    options.preconditioner = t->asked->preconditioner;
    must(bmx_csr_free(t->made));
    t->made = NULL;
    if (t->asked->solver)
        must((strcmp(t->asked->solver, "cg") ? bmx_bicgstab : bmx_cg)(
            ctx, bmx_csr_operator(t->a), t->x, t->y, &options, &t->solved));
    else if (args->routine == BMX_DENSE2CSR)
        must(bmx_csr_from_dense(ctx, t->dense, BMX_I32, 0, &t->made));
    else if (args->routine == BMX_CSRGEMM)
        must(bmx_spgemm(ctx, t->a, t->a, &t->made));
    else if (args->routine == BMX_CSR2CSC)
        must(bmx_csr_transpose(ctx, args->transa, t->a, &t->made));
    else
        must((args->routine == BMX_CSRMV ? bmx_spmv : bmx_spmm)(ctx, args->transa, bmx_real(1),
                                                                t->a, t->x, bmx_real(0), t->y));
}

/* A solver's times are for each of its products with A. */
static void sample(sparse_trial *t, side *c, int64_t calls, double *seconds,
                   double *device_seconds) {
    const double start = start_clocks(c);
    for (int64_t call = 0; call < calls; call++)
        call_once(t, c->ctx);
    if (t->asked->solver)
        calls *= max(1, t->solved.iterations) * (strcmp(t->asked->solver, "cg") ? 2 : 1);
    stop_clocks(c, start, calls, seconds, device_seconds);
}

static double products_in_square(const bmx_csr_parts *a) {
    void *offsets, *columns;
    double products = 0;
    must(bmx_host(a->offsets, BMX_READ, &offsets));
    must(bmx_host(a->columns, BMX_READ, &columns));
    for (const int32_t *k = columns; k < (int32_t *)columns + a->entries; k++)
        products += ((int32_t *)offsets)[*k + 1] - ((int32_t *)offsets)[*k];
    return products;
}

static measurement outline(const sparse_trial *t, const char *name) {
    const bmx_csr_parts a = bmx_csr_parts_of(t->a), made = bmx_csr_parts_of(t->made);
    const bmx_routine routine = t->asked->args.routine;
    const double size = a.values.element_size;
    const double products = routine == BMX_CSRGEMM ? products_in_square(&a)
                            : t->made              ? 0
                                                   : (double)(a.entries * t->x.cols);
    return (measurement){
        .routine = t->asked->solver ? t->asked->solver : routine_name(routine, a.values.type),
        .side = name,
        .size = a.rows,
        .m = a.rows,
        .n = a.entries,
        .k = t->asked->solver ? t->solved.iterations
             : t->made        ? made.entries
                              : t->x.cols,
        .flops = (is_complex(a.values.type) ? 8 : 2) * products,
        .bytes = (size + 4) * (double)(a.entries + made.entries) + 4 * (double)a.rows +
                 size * (double)(t->made ? t->dense.rows * t->dense.cols
                                         : (a.rows + a.cols) * t->x.cols)};
}

static int64_t result_rows(const sparse_trial *t) {
    const bmx_csr_parts a = bmx_csr_parts_of(t->a);
    return t->asked->args.transa > BMX_NO_TRANS ? a.cols : a.rows;
}

/* The backends share the inputs. Each has its own outputs, which then stay on its device. */
typedef struct {
    side side;
    sparse_trial trial;
    int64_t calls; /* in a sample */
    double *seconds, *device_seconds;
} sampler;

static void start_sampler(sampler *s, const sparse_trial *inputs, const char *peer, int rounds) {
    sparse_trial *t = &s->trial;
    *s = (sampler){.side = {.name = peer ? peer : "blasmux",
                            .backend = peer ? peer : inputs->asked->backend,
                            .is_resident = true},
                   .trial = *inputs,
                   .seconds = calloc(2 * (size_t)rounds, sizeof(double))};
    if (!s->seconds)
        refuse("no memory for the samples");
    s->device_seconds = s->seconds + rounds;
    must(bmx_new(t->x.type, BMX_COL_MAJOR, result_rows(t), t->x.cols, &t->y));
    open_side(&s->side);
    call_once(t, s->side.ctx);
    sample(t, &s->side, 1, s->seconds, s->device_seconds);
    s->calls = t->asked->solver ? 1 : 1 + (int64_t)(batch_seconds / s->seconds[0]);
}

static measurement finish_sampler(sampler *s, int rounds) {
    const sparse_trial *t = &s->trial;
    measurement result = outline(t, s->side.name);
    summarise(s->device_seconds, rounds, &result);
    result.device_seconds = result.seconds;
    summarise(s->seconds, rounds, &result);
    result.error = sparse_error(t);
    result.is_right = result.error <= t->asked->tolerance;
    must(bmx_csr_free(t->made) | bmx_free(t->y));
    close_side(&s->side);
    free(s->seconds);
    return result;
}

static void compare_backends(const sparse_trial *inputs, measurement *results) {
    const bench_request *asked = inputs->asked;
    const int count = 1 + asked->peer_count;
    const int rounds = asked->repeats ? asked->repeats : USUAL_ROUNDS;
    sampler samplers[1 + MAX_PEERS];
    for (int at = 0; at < count; at++)
        start_sampler(&samplers[at], inputs, at ? asked->peers[at - 1] : NULL, rounds);
    for (int round = 0; round < rounds; round++) {
        show_progress("round %d of %d", round + 1, rounds);
        for (int turn = 0; turn < count; turn++) {
            sampler *s = &samplers[side_at(round, turn, count)];
            double *seconds = &s->seconds[round], *device_seconds = &s->device_seconds[round];
            /* The last side has left the caches, and the threads, its own way. */
            if (count > 1 && s->calls > 1)
                sample(&s->trial, &s->side, s->calls / 2, seconds, device_seconds);
            sample(&s->trial, &s->side, s->calls, seconds, device_seconds);
        }
    }
    show_progress("%s", "");
    for (int at = 0; at < count; at++) {
        results[at] = finish_sampler(&samplers[at], rounds);
        results[at].speedup = results[at].seconds / results[0].seconds;
    }
}

static void make_inputs(sparse_trial *t, bmx_ctx *host) {
    const bmx_args *args = &t->asked->args;
    const bmx_csr_parts a = bmx_csr_parts_of(t->a);
    const bool is_flipped = args->transa > BMX_NO_TRANS;
    const int64_t width = args->routine != BMX_CSRMM ? 1 : args->n > 0 ? args->n : USUAL_COLUMNS;
    uint64_t random = 1;
    void *data;
    refuse_beyond_memory(
        (double)a.values.element_size *
        ((double)(a.rows + a.cols + t->asked->peer_count * result_rows(t)) * (double)width +
         (args->routine == BMX_DENSE2CSR ? (double)a.rows * (double)a.cols : 0)));
    must(bmx_new(a.values.type, BMX_COL_MAJOR, is_flipped ? a.rows : a.cols, width, &t->x));
    must(bmx_host(t->x, BMX_WRITE, &data));
    const bmx_operand x = dense_operand(data, t->x.type, t->x.rows * width, 1, 0);
    for (int64_t at = 0; at < x.rows; at++)
        set_element(&x, at, 0,
                    t->asked->solver ? 1 : (double)(int64_t)next_random(&random) * 0x1p-63);
    if (args->routine != BMX_DENSE2CSR)
        return;
    must(bmx_new(a.values.type, BMX_COL_MAJOR, a.rows, a.cols, &t->dense));
    must(bmx_csr_to_dense(host, t->a, t->dense));
}

static void time_matrix(const bench_request *asked, const bmx_csr *given, measurement *results) {
    const bmx_csr_parts p = bmx_csr_parts_of(given);
    bmx_ctx *host;
    bmx_mat values;
    bmx_csr *a;
    must(bmx_open("cpu", &host));
    must(bmx_new(is_complex(p.values.type) ? complex_type(asked->args.type) : asked->args.type,
                 BMX_COL_MAJOR, p.entries, 1, &values));
    must(bmx_convert(host, p.values, values));
    must(bmx_csr_wrap(p.rows, p.cols, 0, p.offsets, p.columns, values, &a));
    sparse_trial t = {.asked = asked, .a = a};
    make_inputs(&t, host);
    compare_backends(&t, results);
    must(bmx_csr_free(a) | bmx_free(values) | bmx_free(t.x) | bmx_free(t.dense) | bmx_close(host));
}

int measure_sparse(const bench_request *asked, measurement *results) {
    const int sides = 1 + asked->peer_count;
    bmx_csr *a;
    if (asked->file) {
        must(bmx_market_load_csr(asked->file, 0, BMX_I32, &a));
        time_matrix(asked, a, results);
        must(bmx_csr_free(a));
        return sides;
    }
    for (int at = 0; at < asked->size_count; at++) {
        refuse_beyond_memory((double)asked->sizes[at] * BYTES_PER_GENERATED_ROW);
        if (asked->sizes[at] > INT32_MAX / 32)
            refuse("a generated matrix has at most %d rows", INT32_MAX / 32);
        must(generate_matrix((matrix_kind)asked->matrix, asked->sizes[at], &a));
        time_matrix(asked, a, results + (ptrdiff_t)at * sides);
        free_generated(a);
    }
    return sides * asked->size_count;
}
