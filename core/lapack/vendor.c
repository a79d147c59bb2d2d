/* cuSOLVER multiplies by the reciprocal of a subnormal pivot, and leaves NaN behind one that is not
 * positive. Such trouble shows on the diagonal of the factors. So we keep a copy of the matrix
 * until we have seen that, and give the copy to our own algorithm if need be. */
#include "lapack/vendor.h"

#include "routine/host.h"
#include "transfer/staging.h"

typedef struct {
    const queue *queue;
    bmx_factorization problem;
} attempt;

static bmx_status size_work(void *context) {
    attempt *t = context;
    return t->queue->device->backend->lapack->size_work(t->queue->handle, &t->problem);
}

static bmx_status factor(void *context) {
    attempt *t = context;
    return t->queue->device->backend->lapack->factor(t->queue->handle, &t->problem);
}

/* A refusal is no failure of the call. */
static bool goes_on(engine *e, bmx_status status) {
    if (status != BMX_ERR_UNSUPPORTED && status != BMX_ERR_OUT_OF_MEMORY)
        note_status(e, status);
    return status == BMX_OK;
}

static bool ask(engine *e, attempt *t, launch_kind kind, driver_work step) {
    const bmx_factorization *p = &t->problem;
    return e->status == BMX_OK &&
           goes_on(e, device_launch(e->queue->device, kind, (int)p->routine, p->a.type, step, t));
}

/* A quicker factorization is not worth evicting a Mat. */
static bool take_spare(engine *e, workspace *w, bmx_type type, int64_t rows, int64_t cols) {
    return pool_rounded(rows * cols * size_of(type)) <= pool_available(e->queue->device) &&
           goes_on(e,
                   take_workspace(e->queue, dense_operand(NULL, type, rows, cols, rows), false, w));
}

/* Within these limits, neither a square nor a reciprocal loses a digit. */
static bool has_sound_diagonal(engine *e, bmx_operand a) {
    const double limit = is_double(a.type) ? 0x1p450 : 0x1p45;
    WORKSPACE(w);
    const bmx_operand diagonal = borrow_on_host(e, &w, a.type, min(a.rows, a.cols), 1);
    fetch(e, diagonal_of(a), diagonal);
    bool is_sound = e->status == BMX_OK;
    for (int64_t i = 0; is_sound && i < diagonal.rows; i++) {
        const double size = cabs(element_at(&diagonal, i, 0));
        is_sound = size < limit && size > 1 / limit;
    }
    return is_sound;
}

static void fetch_pivots(engine *e, bmx_operand from, bmx_operand to) {
    WORKSPACE(w);
    const bmx_operand given = borrow_on_host(e, &w, BMX_I64, from.rows, 1);
    if (e->status == BMX_OK)
        e->status = download(e->queue, &(move){.host = given, .device = from}, 1);
    for (int64_t i = 0; e->status == BMX_OK && i < to.rows; i++)
        set_element(&to, i, 0, element_at(&given, i, 0) - 1);
}

bool factor_by_vendor(engine *e, lapack_call *call) {
    const bmx_routine routine = call->views.routine;
    if (e->where != RESIDENT || !e->queue->device->backend->lapack ||
        (routine != BMX_GETRF && routine != BMX_POTRF && routine != BMX_GEQRF))
        return false;
    const bmx_operand given = call->views.operand[BMX_A], results = call->views.operand[BMX_C];
    /* The lower triangle is twice as quick, which more than pays for transposing. */
    const bmx_operand a = bare(given.uplo == BMX_UPPER ? transposed(given) : given);
    const bool is_in_place =
        !a.conjugate && a.row_stride == 1 && a.col_stride >= a.rows && a.col_stride <= INT32_MAX;
    const int64_t ld = is_in_place ? a.col_stride : a.rows;
    attempt t = {e->queue, {routine, .a = dense_operand(NULL, a.type, a.rows, a.cols, ld)}};
    WORKSPACE(matrix);
    WORKSPACE(vector);
    WORKSPACE(work);
    if (!ask(e, &t, SIZING_LAUNCH, size_work) || !take_spare(e, &matrix, a.type, a.rows, a.cols) ||
        !take_spare(e, &work, BMX_I64, t.problem.work_bytes / 8 + 1, 1) ||
        (results.type && !take_spare(e, &vector, results.type, results.rows, 1)))
        return e->status != BMX_OK;

    const bmx_operand copy = bare_like(matrix.view, &a);
    t.problem.a = is_in_place ? a : copy;
    t.problem.vector = vector.view.buffer;
    t.problem.work = work.view.buffer;
    queue_deferred(e);
    copy_block(e, a, copy);
    if (routine == BMX_POTRF && is_complex(a.type) && e->status == BMX_OK)
        e->status = clear_imaginary_diagonal(e->queue, &t.problem.a);
    const bool is_good =
        ask(e, &t, VENDOR_LAUNCH, factor) && !t.problem.info && has_sound_diagonal(e, t.problem.a);
    /* Factors that were made in the copy, or the matrix in place of bad ones. */
    if (is_good != is_in_place)
        copy_block(e, copy, a);
    if (is_good && routine == BMX_GETRF)
        fetch_pivots(e, vector.view, results);
    if (is_good && routine == BMX_GEQRF)
        copy_block(e, vector.view, results);
    return is_good || e->status != BMX_OK;
}
