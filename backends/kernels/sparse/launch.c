#include "kernels/sparse/launch.h"

static kernel_csr csr_of(const bmx_sparse *m, const bmx_operand *dense, void **buffers) {
    buffers[0] = m->offsets.buffer;
    buffers[1] = m->columns.buffer;
    buffers[2] = dense && dense->type ? dense->buffer : m->values.buffer;
    return (kernel_csr){m->rows, m->cols,           m->entries,        m->index_type == BMX_I64,
                        m->base, m->offsets.offset, m->columns.offset, m->values.offset};
}

void plan_sparse_launch(const bmx_sparse_call *call, const bmx_sparse_step *step,
                        sparse_launch *one) {
    const bmx_operand *operand = call->dense.operand;
    one->kernel = (sparse_kernel_id)step->kernel;
    one->type = call->dense.type;
    one->groups = step->groups;
    one->arguments = (sparse_arguments){arguments_of(&call->dense, &operand[BMX_C]),
                                        csr_of(&call->a, NULL, one->buffers),
                                        csr_of(&call->b, &operand[BMX_B], one->buffers + 3),
                                        csr_of(&call->c, &operand[BMX_C], one->buffers + 6),
                                        call->trans == BMX_CONJ_TRANS,
                                        step->items,
                                        step->first,
                                        step->width,
                                        step->step};
    one->buffers[9] = operand[BMX_ALPHA].buffer;
    one->buffers[10] = operand[BMX_BETA].buffer;
    for (int at = 0; at < WORK_ARRAYS; at++)
        one->buffers[SPARSE_BUFFERS - WORK_ARRAYS + at] = step->work[at];
}
