/* From the views of a product to BLAS's column-major arguments. */
#include "execute/execute.h"

static bool fits_by_cols(const bmx_operand *a) {
    const bool is_whole = a->structure ? most(a->kl, a->ku) >= a->rows - 1 : is_full(a);
    switch (a->packing) {
    case BMX_DENSE:
        return is_whole && (a->rows == 1 || a->row_stride == 1) &&
               (a->cols == 1 || a->col_stride >= a->rows);
    case BMX_BAND_BY_COLS:
        return a->kl >= 0 && a->ku >= 0;
    case BMX_PACKED_BY_COLS:
        return a->structure && a->col_stride == (a->uplo == BMX_UPPER ? 1 : a->rows - 1);
    default:
        return false;
    }
}

static bool fits_by_rows(const bmx_operand *a) {
    const bmx_operand t = transposed(*a);
    return fits_by_cols(&t);
}

static bool fits_as_is(const bmx_operand *a) {
    return fits_by_cols(a) && !a->conjugate;
}

static void misfit_unless(bool fits, lowering *result, int slot) {
    if (!fits && result->misfit == NO_MISFIT)
        result->misfit = slot;
}

/* Turns a view in the BLAS call into its stored matrix, and gives the flag that undoes that. */
static bmx_trans lower_matrix(lowering *result, int slot, bool may_transpose) {
    bmx_call *blas = &result->blas;
    bmx_operand *a = &blas->operand[slot];
    bmx_trans trans = BMX_NO_TRANS;
    if (!fits_as_is(a) && may_transpose && fits_by_rows(a)) {
        trans = a->conjugate ? BMX_CONJ_TRANS : BMX_TRANS;
        *a = transposed(*a);
        a->conjugate = false;
    }
    misfit_unless(fits_as_is(a), result, slot);
    a->ld = a->cols == 1 ? a->rows : a->col_stride;
    if (is_band(a)) {
        a->ld = a->col_stride + 1;
        a->offset -= a->ku;
        blas->kl = a->kl;
        blas->ku = a->ku;
        blas->k = a->kl + a->ku;
    }
    if (a->structure) {
        blas->uplo = a->uplo;
        blas->diag = a->diag;
    }
    return trans;
}

static void lower_vector(lowering *result, int slot, bool may_conjugate) {
    bmx_operand x = result->views.operand[slot];
    if (!x.type)
        return;
    x.ld = x.rows > 1 ? x.row_stride : x.cols > 1 ? x.col_stride : 1;
    misfit_unless(x.ld > 0 && (may_conjugate || !x.conjugate), result, slot);
    result->blas.operand[slot] = x;
}

/* A symmetric or Hermitian matrix is its own reflection, which may fit where it does not. */
static bmx_operand best_reflection(bmx_operand a) {
    if (!is_mirrored(&a) || fits_as_is(&a))
        return a;
    const bmx_operand other = reflected(a, a.structure);
    return fits_by_cols(&other) ? other : a;
}

/* Makes C lie by columns, unless a structured A must stay on the left, and not conjugated. */
static void orient_by_output(bmx_call *call) {
    bmx_operand *c = &call->operand[BMX_C];
    if (is_mirrored(c))
        *c = best_reflection(*c);
    else if (!call->operand[BMX_A].structure && !fits_by_cols(c) && fits_by_rows(c))
        transpose_call(call);
    if (c->conjugate)
        conjugate_call(call);
}

static void lower_matvec(lowering *result) {
    bmx_call *views = &result->views, *blas = &result->blas;
    bmx_operand *a = &views->operand[BMX_A];
    *a = best_reflection(*a);
    if (a->conjugate && fits_by_cols(a))
        conjugate_call(views);
    *blas = *views;
    blas->transa = lower_matrix(result, BMX_A, !is_mirrored(a));
    result->is_hopeless = result->misfit != NO_MISFIT;
    blas->m = blas->operand[BMX_A].rows;
    blas->n = blas->operand[BMX_A].cols;
    lower_vector(result, BMX_B, false);
    lower_vector(result, BMX_C, false);
}

static void lower_outer(lowering *result) {
    bmx_call *views = &result->views, *blas = &result->blas;
    orient_by_output(views);
    *blas = *views;
    lower_matrix(result, BMX_C, false);
    result->is_hopeless = result->misfit != NO_MISFIT;
    blas->m = views->operand[BMX_C].rows;
    blas->n = views->operand[BMX_C].cols;
    lower_vector(result, BMX_A, false);
    lower_vector(result, BMX_B, views->operation == BMX_OP_MULTIPLY);
}

static void lower_rank_update(lowering *result) {
    const bmx_operand *operand = result->views.operand;
    const bool is_hermitian = operand[BMX_C].structure == BMX_HERMITIAN;
    bmx_call *blas = &result->blas;
    lower_matrix(result, BMX_C, false);
    blas->n = operand[BMX_C].rows;
    blas->k = operand[BMX_A].cols;
    blas->transa = lower_matrix(result, BMX_A, operand[BMX_A].conjugate == is_hermitian);
    if (!operand[BMX_B].type)
        return;
    /* One flag serves both, so copy whichever is transposed alone. */
    const bmx_trans other = lower_matrix(result, BMX_B, operand[BMX_B].conjugate == is_hermitian);
    misfit_unless(other == blas->transa, result, other == BMX_NO_TRANS ? BMX_A : BMX_B);
}

/* symm, hemm, trmm and trsm, which have a side. */
static void lower_sided(lowering *result) {
    const bmx_operand *c = &result->views.operand[BMX_C];
    bmx_call *blas = &result->blas;
    result->by_rows = !fits_by_cols(c) && fits_by_rows(c);
    if (result->by_rows)
        transpose_call(blas);
    blas->side = result->by_rows ? BMX_RIGHT : BMX_LEFT;
    blas->m = blas->operand[BMX_C].rows;
    blas->n = blas->operand[BMX_C].cols;
    lower_matrix(result, BMX_C, false);
    if (has_operand(blas, BMX_B))
        lower_matrix(result, BMX_B, false);
    blas->operand[BMX_A] = best_reflection(blas->operand[BMX_A]);
    blas->transa = lower_matrix(result, BMX_A, is_triangular(blas));
}

static void lower_level3(lowering *result) {
    const bmx_operand *operand = result->views.operand;
    bmx_call *blas = &result->blas;
    orient_by_output(&result->views);
    *blas = result->views;
    if (is_rank_update(blas)) {
        lower_rank_update(result);
    } else if (operand[BMX_A].structure) {
        lower_sided(result);
    } else {
        lower_matrix(result, BMX_C, false);
        blas->transa = lower_matrix(result, BMX_A, true);
        blas->transb = lower_matrix(result, BMX_B, true);
        blas->m = operand[BMX_C].rows;
        blas->n = operand[BMX_C].cols;
        blas->k = operand[BMX_A].cols;
    }
}

void lower_product(const bmx_call *call, lowering *result) {
    const routine_form form = form_of(call);
    result->views = *call;
    result->misfit = NO_MISFIT;
    result->by_rows = result->is_hopeless = false;
    (form == FORM_MATVEC ? lower_matvec : form == FORM_OUTER ? lower_outer : lower_level3)(result);
    result->blas.layout = BMX_COL_MAJOR;
    if (result->misfit == NO_MISFIT) {
        result->blas.routine = matching_routine(&result->blas, form);
        result->is_hopeless = result->blas.routine == BMX_STRIDED;
    }
}
