#include "standard/lapack.h"

#include "base/crowd.h"
#include "base/settings.h"
#include "lapack/algorithms.h"
#include "lapack/condensed.h"
#include "lapack/screen.h"
#include "observe/residual.h"
#include "routine/host.h"
#include "standard/fortran.h"
#include "standard/standard.h"

typedef struct {
    task task;
    fortran_call given;
    lapack_call call;
    caller_state caller;
    cpu_lapack own;
    device *host;
    int64_t *pivots; /* the call's, from malloc; NULL until they are needed */
    bool cannot_start_again;
} lapack_task;

static bool has_pivots(const lapack_task *l) {
    return is_index(l->call.views.operand[BMX_C].type);
}

/* Gives the call pivots of its own, which are the caller's if `are_given`. False if one of those is
 * no row, or memory ran out. */
static bool take_pivots(lapack_task *l, bool are_given) {
    bmx_operand *ours = &l->call.views.operand[BMX_C];
    const bmx_operand theirs = integers_at(&l->given, ARG_C, ours->rows);
    if (!l->pivots)
        ours->buffer = l->pivots = calloc((size_t)ours->rows, sizeof *l->pivots);
    for (int64_t i = 0; l->pivots && are_given && i < ours->rows; i++) {
        const double row = creal(element_at(&theirs, i, 0));
        if (row < 1 || row > (double)l->call.views.operand[BMX_A].rows)
            return false;
        l->pivots[i] = (int64_t)row - 1;
    }
    return l->pivots;
}

static void call_own(lapack_task *l) {
    begin_interlude(&l->caller);
    call_with_words(l->given.binding->own, l->given.words);
    end_interlude(&l->caller);
}

/* LAPACK destroys A, and a caller may look for that, as SciPy's tests do to see that no copy was
 * made. The values go on its diagonal, where LAPACK leaves that of the condensed form. */
static void overwrite_matrix(const bmx_call *views) {
    const bmx_operand diagonal = diagonal_of(views->operand[BMX_A]);
    const bmx_operand *values = &views->operand[BMX_C];
    for (int slot = LEFT_VECTORS; slot <= RIGHT_VECTORS; slot++)
        if (views->operand[slot].buffer == diagonal.buffer)
            return;
    for (int64_t i = 0; i < values->rows; i++)
        set_element(&diagonal, i, 0, element_at(values, i, 0));
}

static void give_results(lapack_task *l) {
    const bmx_call *views = &l->call.views;
    const bmx_operand pivots = integers_at(&l->given, ARG_C, views->operand[BMX_C].rows);
    report_workspace(&l->given);
    for (int64_t i = 0; l->pivots && writes_operand(views, BMX_C) && i < pivots.rows; i++)
        set_element(&pivots, i, 0, (double)l->pivots[i] + 1);
    if (is_spectral(views))
        overwrite_matrix(views);
    give_numbers(&l->given, &l->call);
}

static bool is_estimate(const lapack_task *l) {
    return l->call.views.operation == BMX_OP_ESTIMATE;
}

static bmx_status run_on_device(void *context) {
    lapack_task *l = context;
    queue *q, host;
    TRY(device_check_descriptors(l->task.where.device));
    TRY(queue_on_host(l->host, &host));
    TRY(take_queue(l->task.where.device, &q));
    q->emulated = the_settings()->emulated;
    engine e = engine_for(q, &host, STREAMED, &l->task);
    run_lapack(&e, &l->call);
    queue_give(q);
    l->cannot_start_again = e.has_written && !is_estimate(l) && !is_spectral(&l->call.views);
    return e.status;
}

/* Why the caller's own LAPACK is to have a call that a device was chosen for, or NULL. */
static const char *objection(lapack_task *l) {
    if (needs_vendor(l->call.views.routine) && !l->task.where.device->info.speed.has_lapack)
        return "the device's libraries lack it";
    if (has_pivots(l) && !take_pivots(l, reads_operand(&l->call.views, BMX_C)))
        return l->pivots ? "a pivot is out of range" : "no host memory left";
    return is_well_scaled(&l->call) ? NULL : "its input is not finite, or is badly scaled";
}

static bmx_status run(task *t) {
    lapack_task *l = (lapack_task *)t;
    const char *reason = t->where.device->info.is_host ? t->where.reason : objection(l);
    if (!reason) {
        const bmx_status status = call_driver(run_on_device, l, WHOLE_CALL);
        if (status != BMX_OK && l->cannot_start_again)
            give_up();
        TRY(status);
        reason = is_estimate(l) && !is_well_scaled_number(l->call.inverse_norm, l->call.views.type)
                     ? "the estimate is near overflow"
                     : l->call.refusal;
    }
    if (!reason) {
        give_results(l);
        return BMX_OK;
    }
    if (!t->where.device->info.is_host)
        t->where = (choice){l->host, reason, false};
    call_own(l);
    l->call.info = integer_argument(&l->given, ARG_INFO);
    l->call.count = integer_argument(&l->given, ARG_COUNT);
    if (l->call.views.routine == BMX_SYEVR)
        keep_found(&l->call);
    return BMX_OK;
}

/* It comes before the run, and again after it. */
static bool bring_home(task *t, bmx_call *call) {
    lapack_task *l = (lapack_task *)t;
    const bool are_given = l->pivots || reads_operand(&l->call.views, BMX_C);
    const bool is_home = !has_pivots(l) || take_pivots(l, are_given);
    *call = l->call.views;
    return is_home;
}

static double residual(task *t, const bmx_call *before, const bmx_call *after) {
    lapack_task *l = (lapack_task *)t;
    (void)after;
    if (is_estimate(l))
        l->call.inverse_norm =
            1 / real_argument(&l->given, ARG_RCOND) / real_argument(&l->given, ARG_ANORM);
    return residual_of(before, &l->call);
}

/* False if there is no BLAS for the panels. */
static bool dispatch_valid(lapack_task *l, binding *blas) {
    static const task_methods methods = {
        .run = run, .bring_home = bring_home, .residual = residual};
    const bool needs_host = !rounds_to_nearest();
    suspend_caller(&l->caller);
    l->call.cpu = &l->own;
    l->call.has_fallback = true;
    l->task = (task){&methods,         &l->given.args,    workload_of(&l->call.views, true),
                     .has_work = true, backends_of(blas), .may_fall_back = true};
    l->task.load.needs_host = needs_host;
    l->task.load.on_arrays = &l->call.views;
    l->host = reserve_host(l->task.backends);
    if (l->host) {
        if (dispatch(&l->task) != BMX_OK)
            give_up();
        consider_shortcuts(blas);
    }
    free(l->pivots);
    resume_caller(&l->caller);
    return l->host;
}

/* The limit for the functions that were called while LAPACK was left alone. */
static _Atomic uint64_t limit_if_left = UINT64_MAX;

void reconsider_lapack(void) {
    limit_if_left = the_settings()->takes_lapack ? 0 : UINT64_MAX;
}

static bool take(lapack_binding *b, void *const words[MAX_LAPACK_WORDS]) {
    static const _Atomic uint64_t no_limit = UINT64_MAX;
    const bool is_left = !the_settings()->takes_lapack;
    if (is_left || !lapack_integer_size(b)) {
        b->max_elements = is_left ? &limit_if_left : &no_limit;
        return false;
    }
    binding *blas = ready_binding(handle_of(b->blas));
    if (blas->is_opaque && must_leave_library_alone())
        return false;
    blas = blas->is_opaque ? default_binding(blas->spelling) : blas;
    b->max_elements = &blas->cuts[b->variant].max_products;
    lapack_task l = {.own = {b->own, blas->family.prefix, blas->family.suffix, b->integer_size}};
    return read_fortran_call(b, words, &l.given, &l.call) && dispatch_valid(&l, blas);
}

/* Inside a call, it is a LAPACK that calls its own routines by name. */
void standard_lapack(lapack_binding *b, void *const words[MAX_LAPACK_WORDS]) {
    if (is_in_crowd() || !take(b, words))
        call_with_words(b->own, words);
}
