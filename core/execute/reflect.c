/* Applying a Householder reflector. */
#include "execute/execute.h"

enum { SHORT_COLUMN = 4096, MANY_COLUMNS = 256, SMALL_MATRIX = 1 << 16 };

/* Our kernel is one launch, but it gives a column only one group. */
static bool suits_our_kernel(const queue *q, const bmx_operand *c) {
    if (q->device->info.is_host)
        return false;
    return runs_by_rows(c) ? c->rows * c->cols <= SMALL_MATRIX
                           : c->rows <= SHORT_COLUMN || c->cols >= MANY_COLUMNS;
}

/* w = C^T conj(v), and then C = C - tau v w^T. The first row meets v's 1. */
static bmx_status reflect_by_blas(queue *q, const bmx_call *call, bmx_operand w) {
    const bmx_operand c = call->operand[BMX_C], x = call->operand[BMX_A];
    const bmx_operand top = transposed(block_of(c, 0, 0, 1, c.cols));
    const bmx_operand rest = block_of(c, 1, 0, c.rows - 1, c.cols);
    const bmx_call sum = {BMX_GEMV,    BMX_OP_MULTIPLY,
                          call->type,  .alpha = ONE,
                          .beta = ONE, .operand = {transposed(rest), conjugated(x), w}};
    bmx_call first = {BMX_AXPY,    BMX_OP_AXPY,
                      call->type,  .alpha = call->alpha,
                      .beta = ONE, .operand = {w, [BMX_C] = top, call->operand[BMX_ALPHA]}};
    negate_alpha(&first);
    bmx_call others = first;
    others.routine = BMX_GER;
    others = product_call(&others, x, transposed(w), rest);
    TRY(execute_copy(q, top, w));
    if (rest.rows > 0) {
        TRY(execute(q, &sum));
        TRY(execute(q, &others));
    }
    return execute(q, &first);
}

bmx_status execute_reflection(queue *q, const bmx_call *call) {
    const bmx_operand *c = &call->operand[BMX_C];
    if (suits_our_kernel(q, c))
        return execute_strided(q, call);
    WORKSPACE(w);
    TRY(take_workspace(q, dense_operand(NULL, c->type, c->cols, 1, c->cols), false, &w));
    return reflect_by_blas(q, call, w.view);
}
