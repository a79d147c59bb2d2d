/* A sparse matrix times a dense one. */
#include "execute/execute.h"
#include "sparse/job.h"

enum { MAX_GROUPS = 1 << 20 };

static int64_t pieces_of(const bmx_csr *a) {
    return divide_up(a->parts.rows + a->parts.entries, PIECE_LENGTH);
}

static bmx_status write_plan(job *j) {
    bmx_array plan;
    TRY(attach(j, &j->a->plan, true, &plan));
    return run_step(j,
                    (bmx_sparse_step){KERNEL_plan_product, j->a->plan.rows, .work = {plan.buffer}});
}

/* Whether it was made, and has not gone with a lost device. */
static bool is_at_hand(bmx_mat derived) {
    int ready;
    return derived.storage && bmx_poll(derived, &ready) != BMX_ERR_DATA_LOST;
}

static bmx_status need_plan(const job *j) {
    LOCKED(&j->a->lock);
    if (is_at_hand(j->a->plan))
        return BMX_OK;
    const int64_t length = pieces_of(j->a) + 1;
    bmx_free(j->a->plan);
    TRY(make_mat(BMX_I64, BMX_COL_MAJOR, length, 1, NULL, length, OWNED, &j->a->plan));
    const bmx_status status = run_side_job(j, NULL, 0, write_plan);
    if (status != BMX_OK) {
        bmx_free(j->a->plan);
        j->a->plan = (bmx_mat){0};
    }
    return status;
}

static bmx_status need_transpose(const job *j) {
    LOCKED(&j->a->lock);
    if (is_at_hand(bmx_csr_parts_of(j->a->transpose).values))
        return BMX_OK;
    const bmx_csr_parts *p = &j->a->parts;
    bmx_csr *transpose = NULL;
    bmx_csr_free(j->a->transpose);
    bmx_status status = csr_create(p->cols, p->rows, p->base, p->offsets.type, &transpose);
    if (status == BMX_OK)
        status = run_side_job(j, transpose, BMX_I64, transpose_sparse);
    return csr_deliver(status, transpose, &j->a->transpose);
}

/* The job goes on with the transpose's structure, over the same values. */
static bmx_status turn_to_transpose(job *j, bmx_sparse_step *step) {
    bmx_array places;
    TRY(need_transpose(j));
    j->a = j->a->transpose;
    TRY(attach(j, &j->a->parts.values, false, &places));
    step->step = true;
    step->work[2] = places.buffer;
    return attach_structure(j, j->a, &j->call.a);
}

static bmx_status multiply_in_pieces(job *j, bmx_sparse_step step) {
    bmx_array plan;
    TRY(need_plan(j));
    TRY(attach(j, &j->a->plan, false, &plan));
    step.kernel = KERNEL_multiply_pieces;
    step.width = pieces_of(j->a);
    step.items = step.width * j->call.dense.operand[BMX_C].cols;
    step.groups = min(step.items, MAX_GROUPS);
    step.work[0] = plan.buffer;
    TRY(take_words(j, divide_up(step.items * size_of(j->call.dense.type), sizeof(int64_t)),
                   &step.work[1]));
    TRY(run_step(j, step));
    j->has_written = true;
    step.kernel = KERNEL_add_carries;
    step.groups = 0;
    return step.width > 1 ? run_step(j, step) : BMX_OK;
}

static bmx_status save_factors(job *j) {
    bmx_call *dense = &j->call.dense;
    for (int slot; (slot = endangered_factor(dense));) {
        bmx_operand saved = dense_operand(NULL, dense->operand[slot].type, 1, 1, 1);
        TRY(take_words(j, 2, &saved.buffer));
        TRY(execute_copy(j->queue, dense->operand[slot], saved));
        dense->operand[slot] = saved;
    }
    return BMX_OK;
}

bmx_status multiply_dense(job *j) {
    const bmx_status status = try_vendor(j);
    bmx_sparse_step step = {.kernel = KERNEL_multiply_rows};
    if (status != BMX_ERR_UNSUPPORTED)
        return status;
    TRY(save_factors(j));
    if (j->call.trans != BMX_NO_TRANS)
        TRY(turn_to_transpose(j, &step));
    if (!is_on_host(j))
        return multiply_in_pieces(j, step);
    step.groups =
        threads_for(j, (j->call.a.rows + j->call.a.entries) * j->call.dense.operand[BMX_C].cols);
    return run_step(j, step);
}
