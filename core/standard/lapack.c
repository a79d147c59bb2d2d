#include "standard/lapack.h"

#include "base/crowd.h"
#include "base/settings.h"
#include "lapack/algorithms.h"
#include "lapack/screen.h"
#include "observe/residual.h"
#include "routine/host.h"
#include "standard/standard.h"

typedef struct {
    task task;
    bmx_args args;
    lapack_call call;
    caller_state caller;
    const lapack_binding *binding;
    void *const *words;
    void *named[ARGUMENTS]; /* the same words; NULL for one that the routine lacks */
    device *host;
    int64_t *pivots; /* the call's, from malloc; NULL until they are needed */
    bool cannot_start_again;
} lapack_task;

static bmx_operand numbers_at(void *word, bmx_type type, int64_t count) {
    return dense_operand(word, type, count, 1, count);
}

static bmx_operand integers_at(const lapack_task *l, argument which, int64_t count) {
    return numbers_at(l->named[which], l->binding->integer_size == 8 ? BMX_I64 : BMX_I32, count);
}

static int64_t integer(const lapack_task *l, argument which) {
    const void *word = l->named[which];
    return !word ? 0 : l->binding->integer_size == 8 ? *(const int64_t *)word : *(const int *)word;
}

static double real_number(const lapack_task *l, argument which) {
    const bmx_operand number = numbers_at(l->named[which], real_type(l->args.type), 1);
    return creal(element_at(&number, 0, 0));
}

/* A flag's values follow one another, as do their letters here. 0 for any other letter. */
static int32_t flag(const lapack_task *l, argument which, const char *letters, int32_t first) {
    const char *given = l->named[which];
    const int letter = !given ? 0 : *given >= 'a' ? *given - 'a' + 'A' : *given;
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? first + (int32_t)(found - letters) : 0;
}

static void read_arguments(lapack_task *l) {
    const int variant = l->binding->variant;
    const argument *listed = routine_table[BMX_ROUTINE_OF(variant)].args;
    for (int at = 0; listed[at] != ARG_END; at++)
        l->named[listed[at]] = l->words[at];
    l->args = (bmx_args){BMX_ROUTINE_OF(variant),
                         BMX_TYPE_OF(variant),
                         .side = flag(l, ARG_SIDE, "LR", BMX_LEFT),
                         .uplo = flag(l, ARG_UPLO, "UL", BMX_UPPER),
                         .transa = flag(l, ARG_TRANSA, "NTC", BMX_NO_TRANS),
                         .diag = flag(l, ARG_DIAG, "NU", BMX_NON_UNIT),
                         .m = integer(l, ARG_M),
                         .n = integer(l, ARG_N),
                         .k = integer(l, l->named[ARG_K] ? ARG_K : ARG_NRHS),
                         .operand = {{l->named[ARG_A], .ld = integer(l, ARG_LDA)},
                                     {l->named[ARG_B], .ld = integer(l, ARG_LDB)},
                                     {.buffer = l->named[ARG_C]}}};
    if (l->named[ARG_NORM])
        l->args.transa = flag(l, ARG_NORM, "I", BMX_CONJ_TRANS) ? BMX_CONJ_TRANS
                         : flag(l, ARG_NORM, "O1", 1)           ? BMX_NO_TRANS
                                                                : 0;
}

static bool is_ours_to_take(const lapack_task *l) {
    const bmx_args *args = &l->args;
    for (const argument *arg = routine_table[args->routine].args; *arg != ARG_END; arg++)
        if (!l->named[*arg] ||
            (argument_table[*arg].kind == SIZE_ARGUMENT && argument_value(args, *arg) <= 0))
            return false;
    return !first_invalid(args) && suits_lapack(args) &&
           (!l->named[ARG_LWORK] || integer(l, ARG_LWORK) >= min_lwork(args)) &&
           (!l->named[ARG_NORM] || args->transa) &&
           (!l->named[ARG_ANORM] || is_well_scaled_number(real_number(l, ARG_ANORM), args->type));
}

static bool has_pivots(const lapack_task *l) {
    return is_index(l->call.views.operand[BMX_C].type);
}

/* Gives the call pivots of its own, which are the caller's if `are_given`. False if one of those is
 * no row, or memory ran out. */
static bool take_pivots(lapack_task *l, bool are_given) {
    bmx_operand *ours = &l->call.views.operand[BMX_C];
    const bmx_operand theirs = integers_at(l, ARG_C, ours->rows);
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

static void call_own(lapack_task *l, void *const *words) {
    begin_interlude(&l->caller);
    call_with_words(l->binding->own, words);
    end_interlude(&l->caller);
}

/* Callers read work(1) after a real call too. */
static void query_workspace(lapack_task *l) {
    const argument *listed = routine_table[l->args.routine].args;
    void *words[MAX_LAPACK_WORDS];
    int64_t query = -1;
    memcpy((void *)words, (const void *)l->words, sizeof words);
    for (int at = 0; listed[at] != ARG_END; at++)
        words[at] = listed[at] == ARG_LWORK ? &query : words[at];
    call_own(l, words);
}

static void give_results(lapack_task *l) {
    const bmx_call *views = &l->call.views;
    const bmx_operand info = integers_at(l, ARG_INFO, 1);
    const bmx_operand pivots = integers_at(l, ARG_C, views->operand[BMX_C].rows);
    const bmx_operand rcond = numbers_at(l->named[ARG_RCOND], real_type(views->type), 1);
    if (l->named[ARG_LWORK])
        query_workspace(l);
    for (int64_t i = 0; l->pivots && writes_operand(views, BMX_C) && i < pivots.rows; i++)
        set_element(&pivots, i, 0, (double)l->pivots[i] + 1);
    if (rcond.buffer)
        set_element(&rcond, 0, 0, 1 / l->call.inverse_norm / real_number(l, ARG_ANORM));
    set_element(&info, 0, 0, (double)l->call.info);
}

static bmx_status run_on_device(void *context) {
    lapack_task *l = context;
    queue *q, host;
    TRY(device_check_descriptors(l->task.where.device));
    TRY(queue_on_host(l->host, &host));
    TRY(take_queue(l->task.where.device, &q));
    engine e = engine_for(q, &host, STREAMED, &l->task);
    run_lapack(&e, &l->call);
    queue_give(q);
    l->cannot_start_again = e.has_written && l->call.views.operation != BMX_OP_ESTIMATE;
    return e.status;
}

/* Why the caller's own LAPACK is to have a call that a device was chosen for, or NULL. */
static const char *objection(lapack_task *l) {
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
        if (!l->named[ARG_RCOND] || is_well_scaled_number(l->call.inverse_norm, l->args.type)) {
            give_results(l);
            return BMX_OK;
        }
        reason = "the estimate is near overflow";
    }
    if (!t->where.device->info.is_host)
        t->where = (choice){l->host, reason, false};
    call_own(l, l->words);
    l->call.info = integer(l, ARG_INFO);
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
    if (l->named[ARG_RCOND])
        l->call.inverse_norm = 1 / real_number(l, ARG_RCOND) / real_number(l, ARG_ANORM);
    return residual_of(before, &l->call);
}

/* False if there is no BLAS for the panels. */
static bool dispatch_valid(lapack_task *l, binding *blas) {
    static const task_methods methods = {
        .run = run, .bring_home = bring_home, .residual = residual};
    const bool needs_host = !rounds_to_nearest();
    choice host;
    suspend_caller(&l->caller);
    l->call = describe_lapack(&l->args);
    l->task = (task){&methods,         &l->args,          workload_of(&l->call.views, true),
                     .has_work = true, backends_of(blas), .may_fall_back = true};
    l->task.load.needs_host = needs_host;
    l->task.load.on_arrays = &l->call.views;
    const bool has_host = route_to_host(l->task.backends, "", &host) == BMX_OK;
    if (has_host) {
        l->host = host.device;
        if (dispatch(&l->task) != BMX_OK)
            give_up();
        consider_shortcuts(blas);
    }
    free(l->pivots);
    resume_caller(&l->caller);
    return has_host;
}

static bool take(lapack_binding *b, void *const words[MAX_LAPACK_WORDS]) {
    static const _Atomic uint64_t no_limit = UINT64_MAX;
    if (!the_settings()->takes_lapack || !lapack_integer_size(b)) {
        b->max_elements = &no_limit;
        return false;
    }
    binding *blas = ready_binding(handle_of(b->blas));
    blas = blas->is_opaque ? default_binding(blas->spelling) : blas;
    b->max_elements = &blas->cuts[b->variant].max_products;
    lapack_task l = {.binding = b, .words = words};
    read_arguments(&l);
    return is_ours_to_take(&l) && dispatch_valid(&l, blas);
}

/* Inside a call, it is a LAPACK that calls its own routines by name. */
void standard_lapack(lapack_binding *b, void *const words[MAX_LAPACK_WORDS]) {
    if (is_in_crowd() || !take(b, words))
        call_with_words(b->own, words);
}
