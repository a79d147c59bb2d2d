/* The standard entrance, past the short cut: check, describe, and build a task on host arrays. */
#include "base/settings.h"
#include "dispatch/recover.h"
#include "routine/host.h"
#include "standard/standard.h"
#include "stream/offload.h"

#include <stdlib.h>

typedef struct {
    task task;
    bmx_call call;
    caller_state caller;
    int flags; /* floating-point ones, for the caller */
} standard_task;

static bmx_status run_on_device(void *context) {
    standard_task *s = context;
    queue *q;
    TRY(device_check_descriptors(s->task.where.device));
    TRY(take_queue(s->task.where.device, &q));
    q->emulated = the_settings()->emulated;
    const bmx_status status = offload(q, &s->call, &s->task);
    queue_give(q);
    s->flags = flags_of_result(&s->call);
    return status;
}

static bmx_status run(task *t) {
    standard_task *s = (standard_task *)t;
    queue host;
    /* OpenBLAS takes 30 KiB, and our own 8 must not be what overflows. */
    const bool is_cramped = (uint64_t)stack_left() < 48 * KIB && !t->load.needs_host;
    if (!t->where.device->info.is_host || is_cramped)
        return call_driver(run_on_device, s,
                           t->where.device->info.is_host ? ONE_LAUNCH : WHOLE_CALL);
    TRY(queue_on_host(t->where.device, &host));
    host.caller = &s->caller;
    /* `describe` made it a gemm, but the CPU's library may have its own. */
    if (t->args->routine == BMX_GEMM3M)
        s->call.routine = BMX_GEMM3M;
    return offload(&host, &s->call, t);
}

static bool bring_home(task *t, bmx_call *call) {
    *call = ((standard_task *)t)->call;
    return true;
}

/* The reference's own early returns, beyond what the mathematics gives. */
static bool returns_at_once(const bmx_args *args, const bmx_call *call) {
    const bmx_operand *a = &call->operand[BMX_A];
    bmx_call steps[2];
    if (call->operation == BMX_OP_SCAL && args->operand[BMX_C].ld <= 0)
        return true;
    if (call->operation == BMX_OP_ROTM && args->n > 0 && element_at(a, 0, 0) == -2)
        return true;
    if (call->operation == BMX_OP_ASUM || call->operation == BMX_OP_SUM || is_search(call))
        return args->operand[BMX_A].ld <= 0 || is_empty(a);
    if (is_reduction(call))
        return is_empty(a);
    return (form_of(call) == FORM_MATVEC && a->cols == 0) || normalise(call, steps) == 0;
}

/* imatcopy's output lies over its input. Unless each element stays where it is, the call then reads
 * a copy, which this returns. */
static void *separate_input(bmx_call *call) {
    bmx_operand *a = &call->operand[BMX_A];
    const bmx_operand *c = &call->operand[BMX_C];
    if (is_empty(c) || factor_is(call, BMX_ALPHA, 0))
        return NULL;
    if (a->row_stride == c->row_stride && a->col_stride == c->col_stride && !a->conjugate) {
        /* To axpby, unlike scal, a factor of 1 is nothing to do. */
        const bmx_operation operation = factor_is(call, BMX_ALPHA, 1) ? BMX_OP_UPDATE : BMX_OP_SCAL;
        *call = (bmx_call){BMX_SCAL,    operation,
                           call->type,  .operand[BMX_C] = *c,
                           .beta = ONE, .alpha = operation == BMX_OP_SCAL ? call->alpha : ZERO};
        return NULL;
    }
    *a = clone_operand(a);
    if (!a->buffer) {
        set_error(BMX_ERR_OUT_OF_MEMORY, "%s: no host memory for a copy of the %ld x %ld matrix",
                  routine_name(call->routine, call->type), c->rows, c->cols);
        give_up();
    }
    return a->buffer;
}

/* False if nothing was done, because the caller's own function is to have the call. */
static bool dispatch_valid(bmx_args *args, binding *b, bool has_own) {
    static const task_methods methods = {.run = run, .bring_home = bring_home};
    const bool needs_host = !rounds_to_nearest();
    standard_task s = {{&methods, args, .may_fall_back = true}, describe(args), .flags = 0};
    suspend_caller(&s.caller);
    s.task.backends = backends_of(b);
    if (has_own && !the_settings()->strict && !reserve_host(s.task.backends)) {
        resume_caller(&s.caller);
        return false;
    }
    void *copy = args->routine == BMX_IMATCOPY ? separate_input(&s.call) : NULL;
    if (is_reduction(&s.call))
        set_element(&s.call.operand[BMX_C], 0, 0, is_search(&s.call) ? -1 : 0);
    s.task.load = workload_of(&s.call, true);
    s.task.load.needs_host = needs_host;
    s.task.load.emulated_side = side_to_emulate(&s.call, the_settings()->emulated);
    s.task.load.on_arrays = &s.call;
    s.task.has_work = !returns_at_once(args, &s.call);
    if (dispatch(&s.task) != BMX_OK)
        give_up();
    if (s.task.has_work)
        consider_shortcuts(b);
    if (copy)
        free(copy);
    resume_caller(&s.caller);
    if (s.flags)
        feraiseexcept(s.flags);
    return true;
}

/* OpenBLAS's gemv knows more letters than we do. A library that does not reports the same position
 * as we would. */
static bool is_unknown_letter(const bmx_args *args, int position, const binding *b) {
    const argument which = position > 0 ? routine_table[args->routine].args[position - 1] : ARG_END;
    return b->family.is_fortran && (which == ARG_TRANSA || which == ARG_TRANSB) &&
           argument_value(args, which) == 0;
}

double found_element(const bmx_args *args, int64_t index) {
    const bmx_call call = describe(args);
    return index < 0 ? 0 : measure_at(call.operation, &call.operand[BMX_A], index);
}

bool standard_call(bmx_args *args, binding *b) {
    const bool has_own = b->own[BMX_VARIANT(args->routine, args->type)];
    /* Inside the gate, it is a library that forwards a call which we have seen already. */
    if (has_own && (b->is_opaque || gate_is_entered() || the_settings()->takes_only_lapack))
        return false;
    const bool is_layout_invalid = routine_table[args->routine].form != FORM_VECTOR &&
                                   args->layout != BMX_ROW_MAJOR && args->layout != BMX_COL_MAJOR;
    const int position = is_layout_invalid ? 0 : first_invalid(args);
    if (has_own && is_unknown_letter(args, position, b))
        return false;
    if (!is_layout_invalid && !position)
        return dispatch_valid(args, b->is_opaque ? default_binding(b->spelling) : b, has_own);
    report_invalid(args, position, b->family.is_fortran);
    return true;
}
