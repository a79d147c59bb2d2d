#include "observe/verify.h"

#include "base/settings.h"
#include "observe/bound.h"
#include "observe/observe.h"
#include "routine/lapack.h"
#include "stream/offload.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_FAMILIES = 16 };

static bool is_wanted(void) {
    static _Atomic int64_t calls;
    const settings *given = the_settings();
    if (!given->verify)
        return false;
    const bool is_sampled = calls++ % given->verify_every == 0;
    if (!is_sampled)
        observe_verified(false, false);
    return is_sampled;
}

/* "cpu" means the library that would serve this family of symbols, so each has its own. */
static device *checker_for(const bmx_family *family) {
    static _Thread_local struct {
        const bmx_family *family;
        device *found;
    } known[MAX_FAMILIES];
    static _Thread_local const char *known_for;
    static const char *_Atomic reported_for;
    const char *name = the_settings()->verify;
    if (name != known_for)
        memset(known, 0, sizeof known);
    known_for = name;
    if (!name)
        return NULL;
    int at = 0;
    while (at < MAX_FAMILIES - 1 && known[at].family && known[at].family != family)
        at++;
    if (known[at].family == family && !(known[at].found && known[at].found->was_reset))
        return known[at].found;
    selection named;
    known[at].family = family;
    known[at].found = NULL;
    if ((selection_parse(name, family, &named) != BMX_OK ||
         selection_open_any(&named, &known[at].found) != BMX_OK) &&
        atomic_exchange(&reported_for, name) != name)
        notice("BLASMUX_VERIFY: %s", bmx_error());
    selection_free(&named);
    return known[at].found;
}

static void free_outputs(const call_copy *copy) {
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        free(copy->owned[slot]);
}

/* Eigenvectors may take the place of an input. */
static bool clone_outputs(const bmx_call *call, call_copy *copy) {
    bool has_memory = true;
    *copy = (call_copy){.call = *call};
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if ((writes_operand(call, slot) || is_spectral(call)) && has_operand(call, slot)) {
            copy->call.operand[slot] = clone_operand(&call->operand[slot]);
            copy->owned[slot] = copy->call.operand[slot].buffer;
            has_memory = has_memory && copy->owned[slot];
        }
    if (!has_memory)
        free_outputs(copy);
    return has_memory;
}

static bool shares_memory(const bmx_operand *a, const bmx_operand *b) {
    return a->type && b->type && !is_empty(a) && !is_empty(b) &&
           host_address(a, 0, 0) == host_address(b, 0, 0);
}

/* An output that is also an input, or is one element over and over, has no bound of ours. */
static bool is_irregular(const bmx_call *call) {
    const bmx_operand *a = &call->operand[BMX_A], *b = &call->operand[BMX_B],
                      *c = &call->operand[BMX_C];
    return shares_memory(a, c) || shares_memory(b, c) || (c->rows > 1 && c->row_stride == 0) ||
           (writes_operand(call, BMX_B) && b->rows > 1 && b->row_stride == 0);
}

static void free_members(verification *v) {
    for (; v->members > 0; v->members--)
        free_outputs(&v->before[v->members - 1]);
    free(v->before);
    v->before = NULL;
}

static bool save_members(verification *v, const bmx_call *call) {
    const int64_t count = max(1, call->operand[BMX_C].batch_count);
    v->before = calloc((size_t)count, sizeof *v->before);
    for (; v->before && v->members < count; v->members++) {
        const bmx_call member = bmx_members(call, v->members, 1);
        if (!clone_outputs(&member, &v->before[v->members]))
            break;
    }
    return v->members == count;
}

bool verify_start(verification *v, task *t) {
    const device *d = t->where.device;
    if (!is_wanted())
        return false;
    *v = (verification){t, .checker = d ? checker_for(t->backends->family) : NULL};
    if (!d || !v->checker || is_same_device(v->checker, d) ||
        device_supports(v->checker, &t->load) != BMX_OK || !t->methods->bring_home(t, &v->call) ||
        is_irregular(&v->call) || !save_members(v, &v->call))
        v->checker = NULL;
    return true;
}

static repetition repeat(const verification *v, const bmx_call *call) {
    queue *q;
    if (queue_take(v->checker, &q) != BMX_OK)
        return NOT_REPEATED;
    const repetition outcome = v->task->methods->repeat ? v->task->methods->repeat(v->task, q, call)
                               : offload(q, call, NULL) == BMX_OK ? REPEATED
                                                                  : NOT_REPEATED;
    if (!v->checker->info.is_host)
        queue_finish(q);
    queue_give(q);
    return outcome;
}

typedef struct {
    bool is_found, is_residual, is_structure;
    int slot;
    int64_t i, j;
    double complex given, expected;
    long double allowed;
    double share; /* of its bound, for LAPACK's residual */
} difference;

static bool is_finite(double complex z) {
    return isfinite(creal(z)) && isfinite(cimag(z));
}

/* Each of two right results may be a whole bound from the exact one. */
static void compare(const bounds *limits, difference d, difference *first) {
    const bound limit = bound_at(limits, d.slot, d.i, d.j);
    const long double apart = hypotl((long double)creal(d.given) - creal(d.expected),
                                     (long double)cimag(d.given) - cimag(d.expected));
    d.allowed = 2 * limit.error;
    if (is_finite(d.given) && is_finite(d.expected))
        d.is_found = apart > d.allowed;
    else if (is_finite(d.given) || is_finite(d.expected))
        d.is_found = !limit.may_overflow && !limits->may_skip_a_zero;
    if (d.is_found && !first->is_found)
        *first = d;
}

static bool compare_outputs(task *t, const bmx_call *before, const bmx_call *call,
                            const bmx_call *repeated, difference *first) {
    bounds limits;
    const bool has_memory = t->methods->make_bounds ? t->methods->make_bounds(t, before, &limits)
                                                    : make_bounds(before, &limits);
    for (int slot = BMX_A; has_memory && slot <= BMX_C; slot++) {
        const bmx_operand *given = &call->operand[slot], *expected = &repeated->operand[slot];
        for (int64_t j = 0; writes_operand(call, slot) && j < given->cols; j++)
            for (int64_t i = first_row(given, j); i < end_row(given, j); i++) {
                const double complex ours = element_at(given, i, j),
                                     theirs = element_at(expected, i, j);
                if (ours != theirs)
                    compare(&limits,
                            (difference){false, false, false, slot, i, j, ours, theirs, 0, 0},
                            first);
            }
    }
    free_bounds(&limits);
    return has_memory;
}

static bool is_column_finite(const bmx_operand *a, int64_t j) {
    int64_t i = 0;
    while (i < a->rows && is_finite(element_at(a, i, j)))
        i++;
    return i == a->rows;
}

static void compare_column(const bmx_call *before, const bounds *limits, const bmx_operand *product,
                           int64_t j, difference *first) {
    const bmx_factor alpha = before->alpha;
    for (int64_t i = 0; i < product->rows; i++) {
        const double complex b = element_at(&before->operand[BMX_C], i, j);
        const double complex expected =
            alpha.im == 0 ? alpha.re * b : (alpha.re + alpha.im * I) * b;
        compare(limits,
                (difference){false, true, false, BMX_C, i, j, element_at(product, i, j), expected,
                             0, 0},
                first);
    }
}

/* Libraries that multiply by reciprocals overflow on these, and the reference skips 0 / 0. */
static bool has_tiny_pivot(const bmx_operand *a) {
    int64_t i = 0;
    while (a->diag != BMX_UNIT && i < a->rows &&
           cabs(element_at(a, i, i)) >= (is_double(a->type) ? DBL_MIN : FLT_MIN))
        i++;
    return a->diag != BMX_UNIT && i < a->rows;
}

/* A solution is judged by A x against alpha b, since x itself may rightly differ by much. Where x
 * is not finite, the checker's must not be either, unless a pivot is tiny or x is huge. */
static bool compare_solutions(const verification *v, const bmx_call *before, const bmx_call *call,
                              const bmx_call *repeated, difference *first) {
    bmx_call multiply = *call;
    call_copy product;
    multiply.operation = BMX_OP_TRI_MULTIPLY;
    multiply.alpha = ONE;
    if (!clone_outputs(&multiply, &product))
        return false;
    bounds ours, theirs;
    bmx_call checkers = multiply;
    checkers.operand[BMX_C] = repeated->operand[BMX_C];
    bool is_done = make_bounds(&multiply, &ours);
    is_done = make_bounds(&checkers, &theirs) && is_done && repeat(v, &product.call) == REPEATED;
    const bmx_operand *x = &call->operand[BMX_C], *other = &repeated->operand[BMX_C];
    for (int64_t j = 0; is_done && j < x->cols; j++) {
        if (is_column_finite(x, j))
            compare_column(before, &ours, &product.call.operand[BMX_C], j, first);
        else if (is_column_finite(other, j) && !has_tiny_pivot(&call->operand[BMX_A]))
            for (int64_t i = 0; i < x->rows; i++)
                if (!is_finite(element_at(x, i, j)))
                    compare(&theirs,
                            (difference){false, false, false, BMX_C, i, j, element_at(x, i, j),
                                         element_at(other, i, j), 0, 0},
                            first);
    }
    free_bounds(&ours);
    free_bounds(&theirs);
    free_outputs(&product);
    return is_done;
}

static void put_value(FILE *file, double complex value, bmx_type type) {
    fprintf(file, is_complex(type) ? "(%.17g, %.17g)" : "%.17g", creal(value), cimag(value));
}

static void report(const verification *v, int64_t member, const difference *d) {
    const bmx_call *call = &v->call;
    const bmx_args *args = v->task->args;
    const device *ran_on = v->task->where.device;
    const bool is_mirrored_call = args->side == BMX_RIGHT;
    const bmx_type type = call->operand[d->slot].type;
    const char *name = routine_name(args->routine, args->type);
    if (d->is_structure) {
        notice("verify: %s: the result has its elements in other places on %s than on %s", name,
               ran_on->label, v->checker->label);
        return;
    }
    char text[MESSAGE_SIZE] = "";
    FILE *line = fmemopen(text, sizeof text, "w");
    if (!line)
        return;
    put_arguments(line, args, " %s=", "");
    if (is_lapack(call)) {
        fclose(line);
        notice("verify: %s%s: the residual on %s is %.3g times its bound", name, text,
               ran_on->label, d->share);
        return;
    }
    if (is_batch(call))
        fprintf(line, ": member %ld", member);
    fprintf(line, ": element (%ld, %ld) of %s is ", (is_mirrored_call ? d->j : d->i),
            (is_mirrored_call ? d->i : d->j),
            d->is_residual                                   ? "A times the solution"
            : d->slot == BMX_B && call->routine == BMX_LARFG ? "alpha"
            : d->slot != BMX_C                               ? "x"
                                                             : "the result");
    put_value(line, d->given, type);
    fprintf(line, " on %s but ", ran_on->label);
    put_value(line, d->expected, type);
    fprintf(line, " %s %s; they may differ by %.3Lg", d->is_residual ? "in alpha b, says" : "on",
            v->checker->label, d->allowed);
    fclose(line);
    notice("verify: %s%s", name, text);
}

static bool judge_residual(const verification *v, const bmx_call *before, const bmx_call *call,
                           difference *first) {
    first->share = v->task->methods->residual(v->task, before, call);
    first->is_found = first->share > 1;
    return first->share >= 0;
}

static bool judge(const verification *v, const bmx_call *before, const bmx_call *call,
                  difference *first) {
    const bool solves = call->operation == BMX_OP_TRI_SOLVE && !factor_is(call, BMX_ALPHA, 0);
    call_copy repeated;
    if (!clone_outputs(before, &repeated))
        return false;
    const repetition outcome = repeat(v, &repeated.call);
    first->is_found = first->is_structure = outcome == REPEATED_WITH_OTHER_STRUCTURE;
    const bool is_judged = outcome != REPEATED ? first->is_found
                           : solves ? compare_solutions(v, before, call, &repeated.call, first)
                                    : compare_outputs(v->task, before, call, &repeated.call, first);
    free_outputs(&repeated);
    return is_judged;
}

void verify_end(verification *v, bool has_run) {
    task *t = v->task;
    difference first = {.is_found = false};
    bool is_judged = v->checker && has_run && !is_same_device(v->checker, t->where.device);
    bmx_call after;
    is_judged = is_judged && t->methods->bring_home(t, &after);
    /* A result that the call makes was not there before it. */
    if (is_judged && !has_operand(&v->call, BMX_C))
        v->call.operand[BMX_C] = v->before[0].call.operand[BMX_C] = after.operand[BMX_C];
    for (int64_t at = 0; is_judged && !first.is_found && at < v->members; at++) {
        const bmx_call member = bmx_members(&v->call, at, 1);
        is_judged = (t->methods->residual ? judge_residual : judge)(v, &v->before[at].call, &member,
                                                                    &first);
        if (first.is_found)
            report(v, at, &first);
    }
    observe_verified(is_judged, first.is_found);
    free_members(v);
}
