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

const argument_row argument_table[ARGUMENTS] = {[ARG_END] = {"layout", NO_ARGUMENT, 0},
                                                [ARG_SIDE] = {"side", FLAG_ARGUMENT, 0},
                                                [ARG_UPLO] = {"uplo", FLAG_ARGUMENT, 0},
                                                [ARG_TRANSA] = {"transa", FLAG_ARGUMENT, 0},
                                                [ARG_TRANSB] = {"transb", FLAG_ARGUMENT, 0},
                                                [ARG_DIAG] = {"diag", FLAG_ARGUMENT, 0},
                                                [ARG_M] = {"m", SIZE_ARGUMENT, 0},
                                                [ARG_N] = {"n", SIZE_ARGUMENT, 0},
                                                [ARG_K] = {"k", SIZE_ARGUMENT, 0},
                                                [ARG_KL] = {"kl", SIZE_ARGUMENT, 0},
                                                [ARG_KU] = {"ku", SIZE_ARGUMENT, 0},
                                                [ARG_BATCH] = {"batch", SIZE_ARGUMENT, 0},
                                                [ARG_ALPHA] = {"alpha", FACTOR_ARGUMENT, BMX_ALPHA},
                                                [ARG_BETA] = {"beta", FACTOR_ARGUMENT, BMX_BETA},
                                                [ARG_A] = {"a", ARRAY_ARGUMENT, BMX_A},
                                                [ARG_B] = {"b", ARRAY_ARGUMENT, BMX_B},
                                                [ARG_C] = {"c", ARRAY_ARGUMENT, BMX_C},
                                                [ARG_LDA] = {NULL, STRIDE_ARGUMENT, BMX_A},
                                                [ARG_LDB] = {NULL, STRIDE_ARGUMENT, BMX_B},
                                                [ARG_LDC] = {NULL, STRIDE_ARGUMENT, BMX_C},
                                                [ARG_NRHS] = {"nrhs", SIZE_ARGUMENT, 0}};

const char *argument_name(const routine_row *row, argument which) {
    const argument_row *a = &argument_table[which];
    return a->name ? a->name : row->operand[a->slot].ld_name;
}

int64_t argument_value(const bmx_args *args, argument which) {
    const int64_t values[ARG_NRHS + 1] = {
        [ARG_END] = args->layout,    [ARG_SIDE] = args->side,
        [ARG_UPLO] = args->uplo,     [ARG_TRANSA] = args->transa,
        [ARG_TRANSB] = args->transb, [ARG_DIAG] = args->diag,
        [ARG_M] = args->m,           [ARG_N] = args->n,
        [ARG_K] = args->k,           [ARG_KL] = args->kl,
        [ARG_KU] = args->ku,         [ARG_BATCH] = max(1, args->operand[BMX_C].batch_count),
        [ARG_NRHS] = args->k};
    const argument_row *a = &argument_table[which];
    if (a->kind == LAPACK_ARGUMENT)
        return 0;
    return a->kind == STRIDE_ARGUMENT ? args->operand[a->slot].ld : values[which];
}

int64_t size_value(const bmx_args *args, size_name name) {
    switch (name) {
    case SIZE_FIVE:
        return 5;
    case SIZE_M:
        return args->m;
    case SIZE_N:
        return args->n;
    case SIZE_K:
        return args->k;
    case SIZE_SIDE:
        return args->side == BMX_LEFT ? args->m : args->n;
    case SIZE_OUT:
        return transposes(args->transa) ? args->n : args->m;
    case SIZE_IN:
        return transposes(args->transa) ? args->m : args->n;
    case SIZE_SHORTER:
        return min(args->m, args->n);
    case SIZE_LONGER:
        return max(args->m, args->n);
    default:
        return 1;
    }
}

bmx_type result_type(const operand_row *result, bmx_type type) {
    const bmx_type types[] = {[RESULT_SAME] = type,
                              [RESULT_REAL] = real_type(type),
                              [RESULT_DOUBLE] = BMX_F64,
                              [RESULT_INDEX] = BMX_I64};
    return result->type ? result->type : types[result->result];
}

int64_t min_ld(const bmx_args *args, int slot) {
    const routine_row *row = &routine_table[args->routine];
    const operand_row *matrix = &row->operand[slot];
    if (matrix->scheme == STORED_BAND) {
        const int64_t kl = min(args->kl, BMX_WHOLE), ku = min(args->ku, BMX_WHOLE);
        return 1 + (takes_argument(row, ARG_KL) ? kl + ku : min(args->k, BMX_WHOLE));
    }
    const bool transposed = matrix->trans && transposes(argument_value(args, matrix->trans));
    const bool by_rows = transposed != (args->layout == BMX_ROW_MAJOR);
    return max(1, size_value(args, by_rows ? matrix->cols : matrix->rows));
}

static bool is_valid_trans(const bmx_args *args, int64_t trans) {
    const bmx_structure updated = routine_table[args->routine].operand[BMX_C].structure;
    if (trans == BMX_TRANS)
        return updated != BMX_HERMITIAN;
    if (trans == BMX_CONJ_TRANS)
        return updated != BMX_SYMMETRIC || !is_complex(args->type);
    if (trans == BMX_CONJ_NO_TRANS)
        return (updated != BMX_SYMMETRIC && updated != BMX_HERMITIAN) || !is_complex(args->type);
    return trans == BMX_NO_TRANS;
}

/* Programs pass 0 for an empty matrix, and OpenBLAS's level 3 takes it. */
static bool is_valid_ld(const bmx_args *args, int slot, int64_t ld) {
    const routine_row *row = &routine_table[args->routine];
    const operand_row *shape = &row->operand[slot];
    if (shape->kind == KIND_VECTOR)
        return ld != 0;
    return ld >= min_ld(args, slot) ||
           (ld == 0 && row->form == FORM_MATRIX &&
            (size_value(args, shape->rows) == 0 || size_value(args, shape->cols) == 0));
}

static bool is_valid(const bmx_args *args, argument which) {
    const int64_t value = argument_value(args, which);
    switch (which) {
    case ARG_SIDE:
        return value == BMX_LEFT || value == BMX_RIGHT;
    case ARG_UPLO:
        return value == BMX_UPPER || value == BMX_LOWER;
    case ARG_DIAG:
        return value == BMX_NON_UNIT || value == BMX_UNIT;
    case ARG_TRANSA:
    case ARG_TRANSB:
        return is_valid_trans(args, value);
    case ARG_LDA:
    case ARG_LDB:
    case ARG_LDC:
        return is_valid_ld(args, argument_table[which].slot, value);
    default:
        return value >= 0;
    }
}

int first_invalid(const bmx_args *args) {
    const routine_row *row = &routine_table[args->routine];
    /* Level 1 has no invalid arguments. */
    for (int at = 0; row->form != FORM_VECTOR && row->args[at] != ARG_END; at++)
        if (!is_valid(args, row->args[at]))
            return at + 1;
    return 0;
}
