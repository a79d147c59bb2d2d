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

/* Clears `is_at_hand` if the array has gone with a lost device. */
static bmx_status look_for(bmx_mat derived, bool *is_at_hand) {
    int ready;
    const bmx_status status = *is_at_hand ? bmx_poll(derived, &ready) : BMX_OK;
    if (status != BMX_ERR_DATA_LOST && status != BMX_ERR_DEVICE_LOST)
        return status;
    *is_at_hand = false;
    return BMX_OK;
}

/* Other threads may be using the plan's Mat, so a lost one is written again. */
static bmx_status need_plan(const job *j) {
    bmx_csr *a = j->a;
    const int64_t length = pieces_of(a) + 1;
    LOCKED(&a->lock);
    TRY(look_for(a->plan, &a->has_plan));
    if (a->has_plan)
        return BMX_OK;
    if (!a->plan.storage)
        TRY(make_mat(BMX_I64, BMX_COL_MAJOR, length, 1, NULL, length, OWNED, &a->plan));
    TRY(run_side_job(j, NULL, 0, write_plan));
    a->has_plan = true;
    return BMX_OK;
}

static bmx_status need_transpose(const job *j, bmx_csr **transpose) {
    bmx_csr *a = j->a, *made = NULL;
    LOCKED(&a->lock);
    const bmx_csr_parts old = bmx_csr_parts_of(*transpose = a->transpose);
    bool is_at_hand = a->transpose;
    TRY(look_for(old.offsets, &is_at_hand));
    TRY(look_for(old.columns, &is_at_hand));
    TRY(look_for(old.values, &is_at_hand));
    if (is_at_hand)
        return BMX_OK;
    bmx_status status =
        csr_create(a->parts.cols, a->parts.rows, a->parts.base, a->parts.offsets.type, &made);
    if (status == BMX_OK)
        status = run_side_job(j, made, BMX_I64, transpose_sparse);
    TRY(csr_deliver(status, made, transpose));
    made->transpose = a->transpose;
    a->transpose = made;
    return BMX_OK;
}

/* The job goes on with the transpose's structure, over the same values. */
static bmx_status turn_to_transpose(job *j, bmx_sparse_step *step) {
    bmx_array places;
    bmx_csr *transpose;
    TRY(need_transpose(j, &transpose));
    j->a = transpose;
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
