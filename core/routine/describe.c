/* From BLAS's arguments to views, and from views back to a row of the table. */
#include "routine/call.h"

static bmx_operand vector_view(const bmx_call *call, int slot) {
    const routine_row *row = &routine_table[call->routine];
    const operand_row *shape = &row->operand[slot];
    const bmx_operand *given = &call->operand[slot];
    const bool is_row = shape->cols != SIZE_ONE;
    const int64_t length = most(0, size_value(call, is_row ? shape->cols : shape->rows));
    bmx_operand x = dense_operand(given->buffer, call->type, length, 1, 0);
    x.row_stride = shape->rows == SIZE_FIVE ? 1 : given->ld;
    x.offset = given->offset + (x.row_stride < 0 && length > 0 ? (1 - length) * x.row_stride : 0);
    return is_row ? transposed(x) : x;
}

static bmx_operand matrix_view(const bmx_call *call, int slot) {
    const operand_row *shape = &routine_table[call->routine].operand[slot];
    const bmx_operand *given = &call->operand[slot];
    const int64_t trans = shape->trans ? argument_value(call, shape->trans) : BMX_NO_TRANS;
    const int64_t rows = size_value(call, shape->rows), cols = size_value(call, shape->cols);
    /* Start from the matrix as it lies in memory, by columns. */
    const bool by_rows = call->layout == BMX_ROW_MAJOR;
    const bool flipped = by_rows != transposes(trans);
    const bmx_uplo uplo = (call->uplo == BMX_UPPER) != by_rows ? BMX_UPPER : BMX_LOWER;
    bmx_operand a = dense_operand(given->buffer, call->type, flipped ? cols : rows,
                                  flipped ? rows : cols, given->ld);
    a.offset = given->offset;
    if (shape->scheme == STORED_PACKED)
        a = packed(a, uplo);
    else if (shape->scheme == STORED_BAND && shape->structure == BMX_GENERAL)
        a = banded(a, by_rows ? call->ku : call->kl, by_rows ? call->kl : call->ku, given->ld);
    else if (shape->scheme == STORED_BAND)
        a = banded(a, uplo == BMX_LOWER ? call->k : 0, uplo == BMX_UPPER ? call->k : 0, given->ld);
    a = structured(a, shape->structure, uplo, call->diag);
    if (flipped)
        a = transposed(a);
    return trans == BMX_CONJ_TRANS || trans == BMX_CONJ_NO_TRANS ? conjugated(a) : a;
}

static bmx_operand view_of(const bmx_call *call, int slot) {
    const operand_row *shape = &routine_table[call->routine].operand[slot];
    switch (shape->kind) {
    case KIND_VECTOR:
        return shape->conjugate ? conjugated(vector_view(call, slot)) : vector_view(call, slot);
    case KIND_MATRIX:
        return matrix_view(call, slot);
    case KIND_RESULT: {
        bmx_operand result =
            dense_operand(call->operand[slot].buffer, result_type(shape, call->type), 1, 1, 1);
        result.offset = call->operand[slot].offset;
        return result;
    }
    default:
        return (bmx_operand){0};
    }
}

void describe(bmx_call *call) {
    const routine_row *row = &routine_table[call->routine];
    call->operation = row->operation;
    call->alpha.is_real = row->real_alpha;
    call->beta.is_real = row->real_beta;
    if (row->form == FORM_OUTER)
        call->beta = ONE;
    if (row->form == FORM_MATVEC && is_triangular(call))
        call->alpha = ONE;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const int64_t ld = call->operand[slot].ld;
        bmx_operand view = view_of(call, slot);
        if (call->side == BMX_RIGHT)
            view = transposed(view);
        view.ld = ld;
        call->operand[slot] = view;
    }
}

static storage_scheme scheme_of(const bmx_operand *a) {
    return a->packing == BMX_DENSE ? STORED_DENSE : is_band(a) ? STORED_BAND : STORED_PACKED;
}

static bool row_matches(const routine_row *row, const bmx_call *call) {
    if (row->operation != call->operation || !row->names[call->type - 1])
        return false;
    if (call->operation == BMX_OP_SCAL && is_complex(call->type) &&
        row->real_alpha != call->alpha.is_real)
        return false;
    /* The rows of half precision take a batch too, and either type of C. */
    const bmx_type half = row->operand[BMX_A].type;
    if (half ? call->operand[BMX_A].type != half : row->is_batched != is_batch(call))
        return false;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const operand_row *shape = &row->operand[slot];
        const bmx_operand *given = &call->operand[slot];
        if (!half && shape->kind != KIND_RESULT && given->type && given->type != call->type)
            return false;
        if (shape->structure != given->structure || shape->scheme != scheme_of(given))
            return false;
        if (shape->kind == KIND_VECTOR && shape->conjugate != given->conjugate)
            return false;
        if (shape->kind == KIND_RESULT && result_type(shape, call->type) != given->type)
            return false;
    }
    return true;
}

bmx_routine matching_routine(const bmx_call *call, routine_form form) {
    if (form != FORM_VECTOR && form_of(call) == form &&
        row_matches(&routine_table[call->routine], call))
        return call->routine;
    bmx_routine routine = 0;
    while (routine < BMX_ROUTINES &&
           (routine_table[routine].form != form || !row_matches(&routine_table[routine], call)))
        routine++;
    return routine;
}
