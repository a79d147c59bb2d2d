/* BLAS's arguments by name, and their checks. */
#include "base/numbers.h"
#include "routine/routine.h"

const char *routine_name(bmx_routine routine, bmx_type type) {
    const char *name = routine_table[routine].names[type - 1];
    return name ? name : routine_table[routine].key;
}

bool takes_argument(const routine_row *row, argument wanted) {
    const argument *arg = row->args;
    while (*arg != ARG_END && *arg != wanted)
        arg++;
    return *arg == wanted;
}

const char *argument_name(const routine_row *row, argument which) {
    static const char *const names[] = {"",      "side", "uplo", "transa", "transb", "diag",
                                        "m",     "n",    "k",    "kl",     "ku",     "batch",
                                        "alpha", "beta", "a",    "b",      "c"};
    return which >= ARG_LDA ? row->operand[which - ARG_LDA].ld_name : names[which];
}

int64_t argument_value(const bmx_call *call, argument which) {
    const int64_t values[] = {0,
                              call->side,
                              call->uplo,
                              call->transa,
                              call->transb,
                              call->diag,
                              call->m,
                              call->n,
                              call->k,
                              call->kl,
                              call->ku,
                              most(1, call->operand[BMX_C].batch_count)};
    if (which >= ARG_LDA)
        return call->operand[which - ARG_LDA].ld;
    return which <= ARG_BATCH ? values[which] : 0;
}

int64_t size_value(const bmx_call *call, size_name name) {
    switch (name) {
    case SIZE_FIVE:
        return 5;
    case SIZE_M:
        return call->m;
    case SIZE_N:
        return call->n;
    case SIZE_K:
        return call->k;
    case SIZE_SIDE:
        return call->side == BMX_LEFT ? call->m : call->n;
    case SIZE_OUT:
        return transposes(call->transa) ? call->n : call->m;
    case SIZE_IN:
        return transposes(call->transa) ? call->m : call->n;
    default:
        return 1;
    }
}

bmx_type result_type(const operand_row *result, bmx_type type) {
    const bmx_type types[] = {[RESULT_SAME] = type,
                              [RESULT_REAL] = real_type(type),
                              [RESULT_DOUBLE] = BMX_F64,
                              [RESULT_INDEX] = BMX_I64};
    return types[result->result];
}

int64_t least_ld(const bmx_call *call, int slot) {
    const routine_row *row = &routine_table[call->routine];
    const operand_row *matrix = &row->operand[slot];
    if (matrix->scheme == STORED_BAND) {
        const int64_t kl = least(call->kl, BMX_WHOLE), ku = least(call->ku, BMX_WHOLE);
        return 1 + (takes_argument(row, ARG_KL) ? kl + ku : least(call->k, BMX_WHOLE));
    }
    const bool transposed = matrix->trans && transposes(argument_value(call, matrix->trans));
    const bool by_rows = transposed != (call->layout == BMX_ROW_MAJOR);
    return most(1, size_value(call, by_rows ? matrix->cols : matrix->rows));
}

static bool is_valid_trans(const bmx_call *call, int64_t trans) {
    const bmx_structure updated = routine_table[call->routine].operand[BMX_C].structure;
    if (trans == BMX_TRANS)
        return updated != BMX_HERMITIAN;
    if (trans == BMX_CONJ_TRANS)
        return updated != BMX_SYMMETRIC || !is_complex(call->type);
    if (trans == BMX_CONJ_NO_TRANS)
        return (updated != BMX_SYMMETRIC && updated != BMX_HERMITIAN) || !is_complex(call->type);
    return trans == BMX_NO_TRANS;
}

/* Programs pass 0 for an empty matrix, and OpenBLAS's level 3 takes it. */
static bool is_valid_ld(const bmx_call *call, int slot, int64_t ld) {
    const routine_row *row = &routine_table[call->routine];
    const operand_row *shape = &row->operand[slot];
    if (shape->kind == KIND_VECTOR)
        return ld != 0;
    return ld >= least_ld(call, slot) ||
           (ld == 0 && row->form == FORM_MATRIX &&
            (size_value(call, shape->rows) == 0 || size_value(call, shape->cols) == 0));
}

static bool is_valid(const bmx_call *call, argument which) {
    const int64_t value = argument_value(call, which);
    switch (which) {
    case ARG_SIDE:
        return value == BMX_LEFT || value == BMX_RIGHT;
    case ARG_UPLO:
        return value == BMX_UPPER || value == BMX_LOWER;
    case ARG_DIAG:
        return value == BMX_NON_UNIT || value == BMX_UNIT;
    case ARG_TRANSA:
    case ARG_TRANSB:
        return is_valid_trans(call, value);
    case ARG_LDA:
    case ARG_LDB:
    case ARG_LDC:
        return is_valid_ld(call, (int)which - ARG_LDA, value);
    default:
        return value >= 0;
    }
}

int first_invalid(const bmx_call *call) {
    const routine_row *row = &routine_table[call->routine];
    /* Level 1 has no invalid arguments. */
    for (int at = 0; row->form != FORM_VECTOR && row->args[at] != ARG_END; at++)
        if (!is_valid(call, row->args[at]))
            return at + 1;
    return 0;
}
