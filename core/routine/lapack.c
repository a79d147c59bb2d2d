#include "routine/lapack.h"

lapack_call lapack_call_of(bmx_routine routine, bmx_operand a, bmx_operand b, bmx_operand c) {
    return (lapack_call){{routine, routine_table[routine].operation, a.type, .operand = {a, b, c}},
                         .trans = BMX_NO_TRANS};
}

bool suits_lapack(const bmx_args *args) {
    const bmx_trans refused = is_complex(args->type) ? BMX_TRANS : BMX_CONJ_TRANS;
    switch (args->routine) {
    case BMX_ORGQR:
        return args->k <= args->n && args->n <= args->m;
    case BMX_ORMQR:
        return args->transa != refused && args->k <= size_value(args, SIZE_SIDE);
    case BMX_GELS:
        return args->transa != refused;
    default:
        return true;
    }
}

int64_t min_lwork(const bmx_args *args) {
    const int64_t shorter = min(args->m, args->n);
    if (args->routine == BMX_GELS)
        return shorter + max(shorter, args->k);
    return args->routine == BMX_ORMQR && args->side == BMX_RIGHT ? args->m : args->n;
}

void list_arguments(int variant, argument list[MAX_LAPACK_WORDS]) {
    const argument *arg = routine_table[BMX_ROUTINE_OF(variant)].args;
    for (int at = 0; at < MAX_LAPACK_WORDS; at++, arg += *arg != ARG_END) {
        while (is_complex(BMX_TYPE_OF(variant)) ? *arg == ARG_WI
                                                : *arg == ARG_RWORK || *arg == ARG_LRWORK)
            arg++;
        list[at] = *arg;
    }
}

static bmx_operand operand_of(const bmx_args *args, int slot) {
    const operand_row *shape = &routine_table[args->routine].operand[slot];
    const bmx_argument *given = &args->operand[slot];
    const int64_t rows = size_value(args, shape->rows);
    if (!shape->kind)
        return NO_OPERAND;
    return structured(dense_operand(given->buffer, result_type(shape, args->type), rows,
                                    size_value(args, shape->cols),
                                    shape->kind == KIND_MATRIX ? given->ld : rows),
                      shape->structure, args->uplo, args->diag);
}

/* (B Q)^T is conj(Q)^H B^T. */
void move_q_to_the_left(lapack_call *call) {
    bmx_operand *operand = call->views.operand;
    operand[BMX_A] = conjugated(operand[BMX_A]);
    operand[BMX_B] = transposed(operand[BMX_B]);
    operand[BMX_C] = conjugated(operand[BMX_C]);
    call->trans = call->trans == BMX_NO_TRANS ? BMX_CONJ_TRANS : BMX_NO_TRANS;
}

lapack_call describe_lapack(const bmx_args *args) {
    lapack_call call = lapack_call_of(args->routine, operand_of(args, BMX_A),
                                      operand_of(args, BMX_B), operand_of(args, BMX_C));
    bmx_operand *a = &call.views.operand[BMX_A];
    if (args->routine == BMX_TRTRS || args->routine == BMX_GELS)
        *a = with_trans(*a, args->transa);
    if (args->transa && args->routine != BMX_TRTRS)
        call.trans = args->transa;
    if (args->side == BMX_RIGHT)
        move_q_to_the_left(&call);
    if (has_split_values(&call.views))
        call.views.operand[BMX_B] =
            dense_operand(args->operand[BMX_B].buffer, args->type, args->n, 1, args->n);
    return call;
}

bmx_operand input_part(const lapack_call *call, int slot) {
    const bmx_routine routine = call->views.routine;
    const bmx_operand *operand = call->views.operand;
    bmx_operand a = operand[slot];
    if (holds_reflectors(call, slot))
        return below_diagonal(cols_of(a, 0, operand[BMX_C].rows));
    if (slot == BMX_B && (routine == BMX_GELS || routine == BMX_GELSD))
        return rows_of(a, 0, operand[BMX_A].rows);
    return reads_operand(&call->views, slot) ? without_unit_diagonal(a) : NO_OPERAND;
}
