/* Matrix norms: columns are folded into shorter ones until one row is left, and then that row. */
#include "execute/execute.h"

enum { FOLDED_AT_ONCE = 64, MOST_THREADS = 1 << 18 };

bmx_status execute_norm(lane *l, const bmx_call *call) {
    bmx_call pass = *call;
    bmx_operand *a = &pass.operand[BMX_A];
    if (pass.operation == BMX_OP_NORM_INF) {
        *a = transposed(*a);
        pass.operation = BMX_OP_NORM_ONE;
    }
    if (is_empty(a))
        *a = dense_operand(a->buffer, a->type, 0, 1, 1);
    if (a->rows == 1 && a->cols > 1) {
        *a = transposed(*a);
        pass.operation = BMX_OP_NORM_MAX;
    }
    const int64_t rows = most(1, least(divide_up(a->rows, FOLDED_AT_ONCE), MOST_THREADS / a->cols));
    if (rows == 1 && a->cols == 1)
        return execute_strided(l, &pass);
    const bool by_rows = runs_by_rows(a);
    bmx_operand folded = dense_operand(NULL, real_type(call->type), rows, a->cols, rows);
    const bmx_operand like = by_rows ? transposed(folded) : folded;
    block *room;
    TRY(take_workspace(l, &like, &folded, &room));
    bmx_call rest = pass;
    pass.operand[BMX_C] = rest.operand[BMX_A] = by_rows ? transposed(folded) : folded;
    rest.type = folded.type;
    bmx_status status = execute_strided(l, &pass);
    if (status == BMX_OK)
        status = execute_norm(l, &rest);
    pool_give_after(l, room);
    return status;
}
