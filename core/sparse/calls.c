/* The sparse routines' arguments. */
#include "execute/execute.h"
#include "sparse/job.h"

/* A's values take its slot, which sets the type and gives the router the call's cost. */
static bmx_csr_parts start_with(request *r, const char *function, bmx_ctx *ctx, bmx_routine routine,
                                bmx_trans trans, const bmx_csr *a) {
    bmx_csr_parts p = bmx_csr_parts_of(a);
    *r = new_request(function, ctx, routine);
    require(r, a != NULL, "a is NULL");
    require(r, trans >= BMX_NO_TRANS && trans <= BMX_CONJ_TRANS,
            "trans is %d, not BMX_NO_TRANS, BMX_TRANS or BMX_CONJ_TRANS", trans);
    take_mat(r, BMX_A, "a's values", &p.values, AS_VECTOR);
    r->args.transa = trans;
    r->args.m = p.rows;
    r->args.n = p.cols;
    if (trans != BMX_NO_TRANS) {
        p.rows = r->args.n;
        p.cols = r->args.m;
    }
    return p;
}

static bmx_status product(const char *function, bmx_ctx *ctx, bmx_routine routine, bmx_trans trans,
                          const bmx_scalar factors[2], const bmx_csr *a, const bmx_mat *b,
                          const bmx_mat *c) {
    const bool are_vectors = routine == BMX_CSRMV;
    const int64_t width = are_vectors ? 1 : b->cols;
    request r;
    const bmx_csr_parts p = start_with(&r, function, ctx, routine, trans, a);
    take_mat(&r, BMX_B, are_vectors ? "x" : "b", b, are_vectors ? AS_VECTOR : AS_GENERAL);
    take_mat(&r, BMX_C, are_vectors ? "y" : "c", c, are_vectors ? AS_VECTOR : AS_GENERAL);
    require_shape(&r, BMX_B, p.cols, width, "for the columns of op(a)");
    require_shape(&r, BMX_C, p.rows, width, "for the rows of op(a)");
    take_factor(&r, BMX_ALPHA, "alpha", &factors[0], false);
    take_factor(&r, BMX_BETA, "beta", &factors[1], false);
    if (!are_vectors) {
        r.args.m = p.rows;
        r.args.n = width;
        r.args.k = p.cols;
    }
    return blame(function, submit_sparse(&r, a, NULL, NULL, multiply_dense));
}

bmx_status bmx_spmv(bmx_ctx *ctx, bmx_trans trans, bmx_scalar alpha, const bmx_csr *a, bmx_mat x,
                    bmx_scalar beta, bmx_mat y) {
    return product(__func__, ctx, BMX_CSRMV, trans, (bmx_scalar[]){alpha, beta}, a, &x, &y);
}

bmx_status bmx_spmm(bmx_ctx *ctx, bmx_trans trans, bmx_scalar alpha, const bmx_csr *a, bmx_mat b,
                    bmx_scalar beta, bmx_mat c) {
    return product(__func__, ctx, BMX_CSRMM, trans, (bmx_scalar[]){alpha, beta}, a, &b, &c);
}

/* `like` has the result's shape and base, and its offsets the index type. */
static bmx_status submit_making(request *r, const bmx_csr *a, const bmx_csr *b, bmx_csr_parts like,
                                job_work work, bmx_csr **made) {
    bmx_csr *result = NULL;
    require(r, made != NULL, "made is NULL");
    if (r->status == BMX_OK)
        r->status = csr_create(like.rows, like.cols, like.base, like.offsets.type, &result);
    return blame(r->function, csr_deliver(submit_sparse(r, a, b, result, work), result, made));
}

bmx_status bmx_spgemm(bmx_ctx *ctx, const bmx_csr *a, const bmx_csr *b, bmx_csr **made) {
    const bmx_csr_parts right = bmx_csr_parts_of(b);
    request r;
    bmx_csr_parts p = start_with(&r, __func__, ctx, BMX_CSRGEMM, BMX_NO_TRANS, a);
    require(&r, b != NULL, "b is NULL");
    require(&r, right.values.type == p.values.type, "b is %s, but a is %s",
            type_name(right.values.type), type_name(p.values.type));
    require(&r, p.cols == right.rows,
            "a is %ld x %ld and b is %ld x %ld: a's columns must be b's rows", p.rows, p.cols,
            right.rows, right.cols);
    r.args.k = p.cols;
    r.args.n = p.cols = right.cols;
    p.offsets.type = right.offsets.type == BMX_I64 ? BMX_I64 : p.offsets.type;
    return submit_making(&r, a, b, p, multiply_sparse, made);
}

bmx_status bmx_csr_transpose(bmx_ctx *ctx, bmx_trans trans, const bmx_csr *a, bmx_csr **made) {
    request r;
    const bmx_csr_parts p = start_with(&r, __func__, ctx, BMX_CSR2CSC, trans, a);
    require(&r, trans != BMX_NO_TRANS, "trans is BMX_NO_TRANS, not BMX_TRANS or BMX_CONJ_TRANS");
    return submit_making(&r, a, NULL, p, transpose_sparse, made);
}

static bmx_status gather_nonzeros(job *j) {
    const bmx_operand *dense = &j->call.dense.operand[BMX_B];
    bmx_sparse_step step = {KERNEL_count_nonzeros, .width = divide_up(dense->cols, RUN_LENGTH),
                            .step = !runs_by_rows(dense)};
    step.items = dense->rows * step.width;
    TRY(take_words(j, step.items + 1, &step.work[0]));
    TRY(run_step(j, step));
    TRY(size_result(j, step.work[0], step.width));
    step.kernel = KERNEL_gather_nonzeros;
    return run_step(j, step);
}

bmx_status bmx_csr_from_dense(bmx_ctx *ctx, bmx_mat dense, bmx_type index_type, int64_t base,
                              bmx_csr **made) {
    bmx_csr_parts like = {.rows = dense.rows, .cols = dense.cols, .base = base};
    request r = new_request(__func__, ctx, BMX_DENSE2CSR);
    take_mat(&r, BMX_B, "dense", &dense, AS_GENERAL);
    require(&r, is_index(index_type), "index_type is %d, not BMX_I32 or BMX_I64", index_type);
    like.offsets.type = (uint8_t)index_type;
    r.args.m = dense.rows;
    r.args.n = dense.cols;
    return submit_making(&r, NULL, NULL, like, gather_nonzeros, made);
}

static bmx_status scatter_entries(job *j) {
    const bmx_call clearing = {BMX_LASET, BMX_OP_FILL, j->call.dense.type,
                               .operand[BMX_C] = j->call.dense.operand[BMX_C]};
    TRY(execute(j->queue, &clearing));
    j->has_written = true;
    return run_step(
        j, (bmx_sparse_step){.kernel = KERNEL_scatter_entries, .items = j->call.a.entries});
}

bmx_status bmx_csr_to_dense(bmx_ctx *ctx, const bmx_csr *a, bmx_mat dense) {
    request r;
    const bmx_csr_parts p = start_with(&r, __func__, ctx, BMX_CSR2DENSE, BMX_NO_TRANS, a);
    take_mat(&r, BMX_C, "dense", &dense, AS_GENERAL);
    require_shape(&r, BMX_C, p.rows, p.cols, "like a");
    return blame(__func__, submit_sparse(&r, a, NULL, NULL, scatter_entries));
}

static bmx_status find_diagonal(job *j) {
    return run_step(j, (bmx_sparse_step){.kernel = KERNEL_find_diagonal,
                                         .items = j->call.dense.operand[BMX_C].rows});
}

bmx_status bmx_csr_diagonal(bmx_ctx *ctx, const bmx_csr *a, bmx_mat diagonal) {
    request r;
    const bmx_csr_parts p = start_with(&r, __func__, ctx, BMX_CSRDIAG, BMX_NO_TRANS, a);
    take_mat(&r, BMX_C, "diagonal", &diagonal, AS_VECTOR);
    require_shape(&r, BMX_C, min(p.rows, p.cols), 1, "for the shorter side of a");
    return blame(__func__, submit_sparse(&r, a, NULL, NULL, find_diagonal));
}
