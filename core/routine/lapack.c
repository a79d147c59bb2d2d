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

static bmx_operand operand_of(const bmx_args *args, int slot) {
    const operand_row *shape = &routine_table[args->routine].operand[slot];
    const bmx_argument *given = &args->operand[slot];
    const int64_t rows = size_value(args, shape->rows);
    if (!shape->kind)
        return NO_OPERAND;
    return structured(dense_operand(given->buffer, shape->type ? shape->type : args->type, rows,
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
    else if (args->transa)
        call.trans = args->transa;
    if (args->side == BMX_RIGHT)
        move_q_to_the_left(&call);
    return call;
}

bmx_operand input_part(const lapack_call *call, int slot) {
    const bmx_routine routine = call->views.routine;
    const bmx_operand *operand = call->views.operand;
    bmx_operand a = operand[slot];
    if (slot == BMX_A && (routine == BMX_ORGQR || routine == BMX_ORMQR))
        return below_diagonal(cols_of(a, 0, operand[BMX_C].rows));
    if (slot == BMX_B && routine == BMX_GELS)
        return rows_of(a, 0, operand[BMX_A].rows);
    if (a.diag == BMX_UNIT)
        *(a.uplo == BMX_UPPER ? &a.kl : &a.ku) = -1;
    return reads_operand(&call->views, slot) ? a : NO_OPERAND;
}

/* The leading terms. An estimate takes about five solves. */
double lapack_flops(const bmx_call *call) {
    const bmx_operand *a = &call->operand[BMX_A];
    const double m = (double)max(a->rows, a->cols), n = (double)min(a->rows, a->cols);
    const double k = (double)call->operand[BMX_C].rows, sides = (double)call->operand[BMX_B].cols;
    const double lu = n * n * (m - n / 3), solves = 2 * n * n * sides;
    switch (call->routine) {
    case BMX_GETRF:
    case BMX_GESV:
        return lu + solves;
    case BMX_GETRI:
    case BMX_GEQRF:
        return 2 * lu;
    case BMX_POTRF:
    case BMX_POSV:
    case BMX_TRTRI:
        return lu / 2 + solves;
    case BMX_POTRI:
        return lu;
    case BMX_TRTRS:
        return solves / 2;
    case BMX_ORGQR:
        return 4 * k * (m * n - (m + n) * k / 2 + k * k / 3);
    case BMX_ORMQR:
        return 2 * sides * n * (2 * m - n);
    case BMX_GELS:
        return 2 * lu + sides * n * (4 * m - n);
    case BMX_GECON:
    case BMX_POCON:
        return 10 * n * n;
    default:
        return solves;
    }
}

/* `slowness` is how much longer a CPU's LAPACK takes than gemm or gemv would, at the least.
 * `panel` is the seconds that the host spends on each element of A while a device has the call. */
static const struct {
    double slowness, panel;
} costs[BMX_ROUTINES] = {
    [BMX_GETRF] = {0.5, 2e-9},  [BMX_GESV] = {0.5, 2e-9},  [BMX_GETRI] = {1, 3e-10},
    [BMX_POTRF] = {0.5, 3e-10}, [BMX_POSV] = {0.5, 3e-10}, [BMX_POTRI] = {1, 6e-10},
    [BMX_TRTRI] = {1, 3e-10},   [BMX_GECON] = {20, 0},     [BMX_POCON] = {20, 0},
    [BMX_GEQRF] = {3, 8e-9},    [BMX_GELS] = {3, 8e-9},    [BMX_ORGQR] = {3, 0},
    [BMX_ORMQR] = {2, 0}};

/* A call has several round trips, and a few for each panel. */
void add_lapack_costs(const bmx_call *call, workload *load) {
    const bmx_operand *a = &call->operand[BMX_A];
    load->sides[2] = call->operand[BMX_B].cols;
    load->host_slowness = costs[call->routine].slowness;
    load->serial_seconds =
        3e-4 + 2e-6 * (double)min(a->rows, a->cols) +
        costs[call->routine].panel * stored_elements(a) * (is_complex(call->type) ? 3 : 1);
}
