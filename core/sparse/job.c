#include "sparse/job.h"

#include <math.h>

static bmx_status claim_vector(claims *all, const bmx_mat *mat, bool is_written, claim **made) {
    static const char name[] = "an array of a sparse matrix";
    storage *s;
    bmx_operand view;
    TRY(resolve(mat, name, &s, &view));
    *made = add_claim(all, s, name, is_written, !is_written);
    return BMX_OK;
}

bmx_status attach(job *j, const bmx_mat *mat, bool is_written, bmx_array *where) {
    const int known = j->claims.count;
    claim *c;
    TRY(claim_vector(&j->claims, mat, is_written, &c));
    if (j->claims.count > known) {
        c->storage->users++;
        TRY(place_claim(c, j->queue));
    }
    *where = (bmx_array){c->where.buffer, c->where.offset + mat->offset};
    return BMX_OK;
}

static bmx_sparse shape_of(const bmx_csr *m) {
    const bmx_csr_parts *p = &m->parts;
    return (bmx_sparse){p->rows, p->cols, p->entries, p->offsets.type, .base = (int)p->base};
}

bmx_status attach_structure(job *j, const bmx_csr *m, bmx_sparse *where) {
    const bmx_array values = where->values;
    *where = shape_of(m);
    where->values = values;
    TRY(attach(j, &m->parts.offsets, false, &where->offsets));
    return attach(j, &m->parts.columns, false, &where->columns);
}

static bmx_status attach_matrix(job *j, const bmx_csr *m, bmx_sparse *where) {
    TRY(attach(j, &m->parts.values, false, &where->values));
    return attach_structure(j, m, where);
}

int64_t memory_for(const job *j) {
    const device *d = j->queue->device;
    return min(d->info.memory, device_capacity(d));
}

bmx_status make_result(job *j, int64_t entries) {
    const bmx_csr_parts *p = &j->result->parts;
    bmx_sparse *c = &j->call.c;
    if (p->columns.storage)
        return c->values.buffer ? BMX_OK : BMX_ERR_OUT_OF_MEMORY;
    c->entries = entries;
    TRY(csr_add_entries(j->result, entries, j->result_type, memory_for(j)));
    bmx_status status = attach(j, &p->columns, true, &c->columns);
    if (status == BMX_OK)
        status = attach(j, &p->values, true, &c->values);
    if (status == BMX_ERR_OUT_OF_MEMORY)
        set_error(status, "the result has %ld entries and needs %ld bytes: %s", entries,
                  entries * (p->columns.element_size + p->values.element_size), bmx_error());
    return status;
}

bmx_status take_words(job *j, int64_t count, void **words) {
    TRY(pool_take(j->queue, count * (int64_t)sizeof(int64_t), &j->blocks[j->block_count]));
    *words = j->blocks[j->block_count++]->buffer;
    return BMX_OK;
}

static bmx_status give_vendor_work(bmx_sparse_call *call, int64_t bytes, void **buffer) {
    return take_words((job *)call, divide_up(bytes, sizeof(int64_t)), buffer);
}

static bmx_status give_vendor_result(bmx_sparse_call *call, int64_t entries) {
    return make_result((job *)call, entries);
}

static void give_back_blocks(job *j) {
    while (j->block_count > 0)
        pool_give_after(j->queue, j->blocks[--j->block_count]);
}

static bmx_status queue_for_vendor(void *context) {
    job *j = context;
    return j->queue->device->backend->sparse->run_vendor(j->queue->handle, &j->call);
}

bmx_status try_vendor(job *j) {
    const bmx_call *dense = &j->call.dense;
    device *d = j->queue->device;
    if (!d->backend->sparse->run_vendor || j->call.a.entries == 0 || has_resident_factor(dense) ||
        factor_is(dense, BMX_ALPHA, 0) ||
        !isfinite(dense->alpha.re + dense->alpha.im + dense->beta.re + dense->beta.im))
        return BMX_ERR_UNSUPPORTED;
    j->call.take_work = give_vendor_work;
    j->call.make_result = give_vendor_result;
    const bmx_status status =
        device_launch(d, VENDOR_LAUNCH, (int)dense->routine, dense->type, queue_for_vendor, j);
    give_back_blocks(j);
    /* Our kernels can do with less memory. */
    if (status == BMX_ERR_UNSUPPORTED || status == BMX_ERR_OUT_OF_MEMORY)
        return BMX_ERR_UNSUPPORTED;
    j->has_written = true;
    return status;
}

static bmx_status start_work(job *j, const bmx_csr *b, job_work work) {
    if (j->a)
        TRY(attach_matrix(j, j->a, &j->call.a));
    if (b)
        TRY(attach_matrix(j, b, &j->call.b));
    if (j->result) {
        j->call.c = shape_of(j->result);
        TRY(attach(j, &j->result->parts.offsets, true, &j->call.c.offsets));
    }
    return work(j);
}

static bmx_status end_job(job *j, bmx_status status) {
    give_back_blocks(j);
    /* Only a dense output that was reached can be lost; the rest counts as read, which orders its
     * reuse. */
    for (claim *c = j->claims.of; status != BMX_OK && c < j->claims.of + j->claims.count; c++)
        c->is_written = c == j->output && j->has_written;
    status = note_outcome(&j->claims, j->queue, status);
    change_users(&j->claims, j->queue->device, -1);
    return status;
}

bmx_status run_side_job(const job *parent, bmx_csr *result, bmx_type result_type, job_work work) {
    job j = {.call.dense.type = parent->call.dense.type,
             .queue = parent->queue,
             .a = parent->a,
             .result = result,
             .result_type = result_type};
    change_users(&j.claims, j.queue->device, 1);
    return end_job(&j, start_work(&j, NULL, work));
}

bmx_status run_job(const sparse_task *s, queue *q) {
    const request *r = s->native.request;
    job j = {.call = {r->call, .trans = r->args.transa},
             .queue = q,
             .a = (bmx_csr *)s->a,
             .result = s->result,
             .result_type = r->call.type};
    claim *by_slot[BMX_OPERANDS];
    claim_operands(&j.claims, r, &r->call, by_slot);
    j.output = by_slot[BMX_C];
    change_users(&j.claims, q->device, 1);
    bmx_status status = place_all(&j.claims, q);
    if (status == BMX_OK) {
        point_operands(&j.call.dense, by_slot);
        status = start_work(&j, s->b, s->work);
    }
    return end_job(&j, status);
}

static bmx_status run(task *t) {
    sparse_task *s = (sparse_task *)t;
    TRY(context_queue(s->native.request->ctx, t->where.device, &s->native.queue));
    return run_job(s, s->native.queue);
}

bmx_status submit_sparse(request *r, const bmx_csr *a, const bmx_csr *b, bmx_csr *result,
                         job_work work) {
    static const task_methods methods = {run,
                                         NULL,
                                         finish_native,
                                         bring_sparse_home,
                                         repeat_sparse,
                                         make_sparse_bounds,
                                         .residual = NULL};
    const bmx_csr *const inputs[] = {a, b};
    claim *unused;
    if (has_operand(&r->call, BMX_C))
        check_outputs(r);
    TRY(r->status);
    sparse_task s = {{.request = r}, a, b, result, work};
    s.native.task.has_work = result || !is_empty(&r->call.operand[BMX_C]);
    for (int at = 0; at < 2 && inputs[at] && r->ctx->selection.count > 1; at++) {
        TRY(claim_vector(&s.native.routed, &inputs[at]->parts.offsets, false, &unused));
        TRY(claim_vector(&s.native.routed, &inputs[at]->parts.columns, false, &unused));
        TRY(claim_vector(&s.native.routed, &inputs[at]->parts.values, false, &unused));
    }
    return dispatch_native(&s.native, &methods, &r->call, true);
}
