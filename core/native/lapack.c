#include "native/lapack.h"

#include "lapack/algorithms.h"
#include "lapack/condensed.h"
#include "native/submit.h"
#include "observe/residual.h"

typedef struct {
    native_task native;
    lapack_call call; /* on the host's copies */
    bool has_begun;   /* its operands were placed */
} lapack_task;

static void label(task *t) {
    request *r = ((native_task *)t)->request;
    const bmx_operand *a = &r->call.operand[BMX_A], *b = &r->call.operand[BMX_B];
    const bmx_operand *shaped = r->call.routine == BMX_ORMQR ? b : a;
    r->args.uplo = a->uplo;
    r->args.diag = a->diag;
    r->args.m = shaped->rows;
    r->args.n = shaped->cols;
    r->args.k = takes_argument(&routine_table[r->call.routine], ARG_K) ? r->call.operand[BMX_C].rows
                                                                       : b->cols;
    r->args.operand[BMX_A].ld = max(magnitude(a->row_stride), magnitude(a->col_stride));
    r->args.operand[BMX_B].ld = max(magnitude(b->row_stride), magnitude(b->col_stride));
}

static bmx_status check_pivots(const bmx_call *views) {
    const bmx_operand *pivots = &views->operand[BMX_C];
    const int64_t rows = views->operand[BMX_A].rows;
    for (int64_t i = 0; is_index(pivots->type) && reads_operand(views, BMX_C) && i < pivots->rows;
         i++) {
        const int64_t row = *(const int64_t *)host_address(pivots, i, 0);
        REFUSE_IF(row < 0 || row >= rows, "pivot %ld is %ld, but there are %ld rows", i, row, rows);
    }
    return BMX_OK;
}

/* `views` are where `all` has been placed. */
static bmx_status compute(lapack_task *l, const claims *all, engine e, const bmx_call *views) {
    lapack_call placed = l->call;
    placed.views = *views;
    l->has_begun = true;
    run_lapack(&e, &placed);
    placed.views = l->call.views;
    l->call = placed;
    /* A refusal has written nothing, and has waited for what it read. */
    const bool has_written = !placed.refusal && (e.status == BMX_OK || e.has_written);
    return has_written ? note_outcome(all, e.where == RESIDENT ? e.queue : NULL, e.status)
                       : e.status;
}

static bmx_status place_and_compute(lapack_task *l, queue *q, queue *host) {
    bmx_call views = l->call.views, matrices = views;
    claims all = {0};
    claim *by_slot[BMX_OPERANDS];
    if (is_index(views.operand[BMX_C].type))
        matrices.operand[BMX_C] = NO_OPERAND;
    claim_operands(&all, l->native.request, &matrices, by_slot);
    if (could_fit(&all, q->device)) {
        change_users(&all, q->device, 1);
        const engine resident = engine_for(q, host, RESIDENT, NULL);
        bmx_status status = place_all(&all, q);
        if (status == BMX_OK)
            status = find_room(&resident, &views);
        const bool is_placed = status == BMX_OK;
        if (is_placed) {
            point_operands(&views, by_slot);
            status = compute(l, &all, resident, &views);
        }
        change_users(&all, q->device, -1);
        if (is_placed || status != BMX_ERR_OUT_OF_MEMORY)
            return status;
    }
    bmx_status status = hold_on_host(&all, q->device);
    if (status == BMX_OK)
        status = compute(l, &all, engine_for(q, host, STREAMED, NULL), &views);
    release_on_host(&all);
    return status;
}

static bmx_status run(task *t) {
    lapack_task *l = (lapack_task *)t;
    const request *r = l->native.request;
    claims pivots = {0};
    choice panels = t->where;
    queue host;
    TRY(context_queue(r->ctx, t->where.device, &l->native.queue));
    if (!panels.device->info.is_host)
        TRY(route_to_host(t->backends, "", &panels));
    TRY(queue_on_host(panels.device, &host));
    if (is_index(r->call.operand[BMX_C].type))
        add_claim(&pivots, r->storages[BMX_C], "pivots", writes_operand(&r->call, BMX_C), true);
    TRY(place_all(&pivots, NULL));
    TRY(check_pivots(&r->call));
    const bmx_status status = place_and_compute(l, l->native.queue, &host);
    return l->has_begun ? note_outcome(&pivots, NULL, status) : status;
}

static bool bring_home(task *t, bmx_call *call) {
    const bool is_home = bring_mats_home(t, call);
    *call = ((lapack_task *)t)->call.views;
    return is_home;
}

static double residual(task *t, const bmx_call *before, const bmx_call *after) {
    (void)after;
    return residual_of(before, &((lapack_task *)t)->call);
}

bmx_status submit_lapack(request *r, lapack_call *call) {
    static const task_methods methods = {run, label, finish_native, bring_home,
                                         .residual = residual};
    const bmx_operand *operand = r->call.operand;
    check_outputs(r);
    for (int slot = BMX_A; slot < BMX_OPERANDS; slot++)
        for (int other = slot + 1; other < BMX_OPERANDS; other++)
            if (writes_operand(&r->call, slot) && has_operand(&r->call, slot))
                check_apart(r, slot, other);
    if (r->status == BMX_OK && is_spectral(&r->call))
        r->status = load_system_lapack(&call->cpu);
    if (r->status != BMX_OK)
        return blame(r->function, r->status);
    call->views = r->call;
    call->trans = r->args.transa = r->args.transa ? r->args.transa : BMX_NO_TRANS;
    lapack_task l = {{.request = r}, .call = *call};
    if (r->args.side == BMX_RIGHT)
        move_q_to_the_left(&l.call);
    l.native.task.has_work = !is_empty(&operand[BMX_A]) &&
                             (r->call.operation != BMX_OP_APPLY || !is_empty(&operand[BMX_B]));
    TRY(blame(r->function, dispatch_native(&l.native, &methods, &l.call.views, false)));
    *call = l.call;
    return call->refusal ? blame(r->function, fail(BMX_ERR_ARGUMENT, "%s", call->refusal)) : BMX_OK;
}
