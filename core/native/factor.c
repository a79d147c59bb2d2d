/* LAPACK on Mats: what each function takes. */
#include "native/lapack.h"

#include <blasmux/factor.h>
#include <blasmux/spectrum.h>
#include <math.h>

static const bmx_operand *view(const request *r, int slot) {
    return &r->call.operand[slot];
}

static request with_square(const char *function, bmx_ctx *ctx, bmx_routine routine,
                           const char *name, const bmx_mat *a, int allowed) {
    request r = new_request(function, ctx, routine);
    take_mat(&r, BMX_A, name, a, allowed);
    require(&r, a->rows == a->cols, "%s is %ld x %ld, which is not square", name, a->rows, a->cols);
    require(&r, a->structure != BMX_SYMMETRIC || !is_complex(a->type),
            "%s is complex and symmetric, but must be Hermitian: see bmx_hermitian", name);
    return r;
}

static void take_pivots(request *r, const bmx_mat *pivots) {
    const bmx_operand *a = view(r, BMX_A);
    take_mat(r, BMX_C, "pivots", pivots, AS_VECTOR | OF_OWN_TYPE);
    require(r, pivots->type == BMX_I64, "pivots is %s, but must be BMX_I64",
            type_name(pivots->type));
    require_shape(r, BMX_C, min(a->rows, a->cols), 1, "for the matrix's shorter side");
}

static void take_right_sides(request *r, const bmx_mat *b) {
    const bmx_operand *a = view(r, BMX_A);
    take_mat(r, BMX_B, "b", b, AS_GENERAL);
    require(r, b->rows == max(a->rows, a->cols), "b has %ld rows, but must have %ld for %s",
            b->rows, max(a->rows, a->cols), r->names[BMX_A]);
}

static void take_trans(request *r, bmx_trans trans) {
    require(r, trans == BMX_NO_TRANS || transposes(trans),
            "trans is %d, not BMX_NO_TRANS, BMX_TRANS or BMX_CONJ_TRANS", trans);
    r->args.transa = trans;
}

static void take_reflectors(request *r, const bmx_mat *qr, const bmx_mat *tau) {
    take_mat(r, BMX_A, "qr", qr, AS_GENERAL);
    take_mat(r, BMX_C, "tau", tau, AS_VECTOR);
    require(r, view(r, BMX_C)->rows <= min(qr->rows, qr->cols),
            "tau has %ld elements, but qr is %ld x %ld and cannot hold that many reflectors",
            view(r, BMX_C)->rows, qr->rows, qr->cols);
}

static bmx_status submit_with_info(request *r, int64_t *info) {
    lapack_call done = {0};
    require(r, info, "info is NULL");
    TRY(submit_lapack(r, &done));
    *info = done.info;
    return BMX_OK;
}

bmx_status bmx_getrf(bmx_ctx *ctx, bmx_mat a, bmx_mat pivots, int64_t *info) {
    request r = new_request(__func__, ctx, BMX_GETRF);
    take_mat(&r, BMX_A, "a", &a, AS_GENERAL);
    take_pivots(&r, &pivots);
    return submit_with_info(&r, info);
}

bmx_status bmx_getrs(bmx_ctx *ctx, bmx_trans trans, bmx_mat lu, bmx_mat pivots, bmx_mat b) {
    request r = with_square(__func__, ctx, BMX_GETRS, "lu", &lu, AS_GENERAL);
    take_trans(&r, trans);
    take_pivots(&r, &pivots);
    take_right_sides(&r, &b);
    return submit_lapack(&r, &(lapack_call){0});
}

bmx_status bmx_getri(bmx_ctx *ctx, bmx_mat lu, bmx_mat pivots, int64_t *info) {
    request r = with_square(__func__, ctx, BMX_GETRI, "lu", &lu, AS_GENERAL);
    take_pivots(&r, &pivots);
    return submit_with_info(&r, info);
}

bmx_status bmx_potrf(bmx_ctx *ctx, bmx_mat a, int64_t *info) {
    request r = with_square(__func__, ctx, BMX_POTRF, "a", &a, AS_MIRRORED);
    return submit_with_info(&r, info);
}

bmx_status bmx_potrs(bmx_ctx *ctx, bmx_mat a, bmx_mat b) {
    request r = with_square(__func__, ctx, BMX_POTRS, "a", &a, AS_MIRRORED);
    take_right_sides(&r, &b);
    return submit_lapack(&r, &(lapack_call){0});
}

bmx_status bmx_potri(bmx_ctx *ctx, bmx_mat a, int64_t *info) {
    request r = with_square(__func__, ctx, BMX_POTRI, "a", &a, AS_MIRRORED);
    return submit_with_info(&r, info);
}

bmx_status bmx_trtri(bmx_ctx *ctx, bmx_mat a, int64_t *info) {
    request r = with_square(__func__, ctx, BMX_TRTRI, "a", &a, AS_TRIANGULAR);
    return submit_with_info(&r, info);
}

bmx_status bmx_geqrf(bmx_ctx *ctx, bmx_mat a, bmx_mat tau) {
    request r = new_request(__func__, ctx, BMX_GEQRF);
    take_mat(&r, BMX_A, "a", &a, AS_GENERAL);
    take_mat(&r, BMX_C, "tau", &tau, AS_VECTOR);
    require_shape(&r, BMX_C, min(a.rows, a.cols), 1, "for the matrix's shorter side");
    return submit_lapack(&r, &(lapack_call){0});
}

bmx_status bmx_orgqr(bmx_ctx *ctx, bmx_mat qr, bmx_mat tau) {
    request r = new_request(__func__, ctx, BMX_ORGQR);
    take_reflectors(&r, &qr, &tau);
    require(&r, qr.rows >= qr.cols, "qr is %ld x %ld, but Q has only %ld columns", qr.rows, qr.cols,
            qr.rows);
    return submit_lapack(&r, &(lapack_call){0});
}

bmx_status bmx_ormqr(bmx_ctx *ctx, bmx_side side, bmx_trans trans, bmx_mat qr, bmx_mat tau,
                     bmx_mat c) {
    const int64_t order = side == BMX_RIGHT ? c.cols : c.rows;
    request r = new_request(__func__, ctx, BMX_ORMQR);
    take_side(&r, side);
    take_trans(&r, trans);
    take_reflectors(&r, &qr, &tau);
    take_mat(&r, BMX_B, "c", &c, AS_GENERAL);
    require(&r, trans != BMX_TRANS || !is_complex(qr.type),
            "trans is BMX_TRANS, but a complex Q takes BMX_CONJ_TRANS");
    require(&r, qr.rows == order, "qr has %ld rows, but must have %ld for that side of c", qr.rows,
            order);
    r.call.operand[BMX_A] = cols_of(r.call.operand[BMX_A], 0, view(&r, BMX_C)->rows);
    return submit_lapack(&r, &(lapack_call){0});
}

static request with_system(const char *function, bmx_ctx *ctx, bmx_routine routine,
                           const bmx_mat *a, const bmx_mat *b) {
    request r = new_request(function, ctx, routine);
    take_mat(&r, BMX_A, "a", a, AS_GENERAL);
    require(&r, a->rows > 0 && a->cols > 0, "a is %ld x %ld, which is empty", a->rows, a->cols);
    take_right_sides(&r, b);
    return r;
}

bmx_status bmx_gels(bmx_ctx *ctx, bmx_mat a, bmx_mat b, int64_t *info) {
    request r = with_system(__func__, ctx, BMX_GELS, &a, &b);
    return submit_with_info(&r, info);
}

static void take_values(request *r, const bmx_mat *values) {
    const bmx_operand *a = view(r, BMX_A);
    take_mat(r, BMX_C, "values", values, AS_VECTOR | OF_OWN_TYPE);
    require(r, values->type == real_type(a->type), "values is %s, but must be %s for a",
            type_name(values->type), type_name(real_type(a->type)));
    require_shape(r, BMX_C, min(a->rows, a->cols), 1, "for the matrix's shorter side");
}

static void take_vectors(request *r, int slot, const char *name, const bmx_mat *vectors) {
    const bmx_operand *a = view(r, BMX_A);
    const bool is_left = slot == LEFT_VECTORS;
    const int64_t length = is_left ? a->rows : a->cols,
                  given = is_left ? vectors->cols : vectors->rows;
    const int64_t count = given == length && !is_empty(a) ? length : min(a->rows, a->cols);
    if (!vectors->type && !vectors->rows && !vectors->cols)
        return;
    take_mat(r, slot, name, vectors, AS_GENERAL);
    require_shape(r, slot, is_left ? length : count, is_left ? count : length, "for a");
}

bmx_status bmx_eigh(bmx_ctx *ctx, bmx_mat a, bmx_mat values, bmx_mat vectors) {
    request r = with_square(__func__, ctx, BMX_SYEVD, "a", &a, AS_MIRRORED);
    take_values(&r, &values);
    take_vectors(&r, LEFT_VECTORS, "vectors", &vectors);
    return submit_lapack(&r, &(lapack_call){0});
}

bmx_status bmx_svd(bmx_ctx *ctx, bmx_mat a, bmx_mat values, bmx_mat u, bmx_mat vh) {
    request r = new_request(__func__, ctx, BMX_GESDD);
    take_mat(&r, BMX_A, "a", &a, AS_GENERAL);
    take_values(&r, &values);
    take_vectors(&r, LEFT_VECTORS, "u", &u);
    take_vectors(&r, RIGHT_VECTORS, "vh", &vh);
    return submit_lapack(&r, &(lapack_call){0});
}

bmx_status bmx_lstsq(bmx_ctx *ctx, bmx_mat a, bmx_mat b, double rcond, bmx_mat values,
                     int64_t *rank) {
    request r = with_system(__func__, ctx, BMX_GELSD, &a, &b);
    lapack_call done = {.options.tolerance =
                            rcond < 0 ? (double)max(a.rows, a.cols) * epsilon_of(a.type) : rcond};
    take_values(&r, &values);
    require(&r, !isnan(rcond), "rcond is NaN");
    TRY(submit_lapack(&r, &done));
    if (rank)
        *rank = done.count;
    return BMX_OK;
}
