#include "lapack/vendor.h"

typedef struct {
    const queue *queue;
    bmx_factorization *problem;
} attempt;

static bmx_status size_work(void *context) {
    const attempt *t = context;
    return t->queue->device->backend->lapack->size_work(t->queue->handle, t->problem);
}

static bmx_status factor(void *context) {
    const attempt *t = context;
    return t->queue->device->backend->lapack->factor(t->queue->handle, t->problem);
}

static bool goes_on(engine *e, bmx_status status) {
    if (status != BMX_ERR_UNSUPPORTED && status != BMX_ERR_OUT_OF_MEMORY)
        note_status(e, status);
    return status == BMX_OK;
}

static bool ask(engine *e, bmx_factorization *p, launch_kind kind, driver_work step) {
    return e->status == BMX_OK &&
           goes_on(e, device_launch(e->queue->device, kind, (int)p->routine, p->a.type, step,
                                    &(attempt){e->queue, p}));
}

/* A quicker routine is not worth evicting a Mat. */
bool take_spare(engine *e, workspace *w, bmx_type type, int64_t rows, int64_t cols) {
    return pool_rounded(rows * cols * size_of(type)) <= pool_available(e->queue->device) &&
           goes_on(e,
                   take_workspace(e->queue, dense_operand(NULL, type, rows, cols, rows), false, w));
}

bool prepare_vendor(engine *e, bmx_factorization *problem, workspace *work) {
    const bool is_ready = ask(e, problem, SIZING_LAUNCH, size_work) &&
                          take_spare(e, work, BMX_I64, problem->work_bytes / 8 + 1, 1);
    problem->work = work->view.buffer;
    return is_ready;
}

bool run_vendor(engine *e, bmx_factorization *problem) {
    return ask(e, problem, VENDOR_LAUNCH, factor) && problem->info == 0;
}
