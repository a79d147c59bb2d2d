/* Matrix norms: columns are folded into shorter ones until one row is left, and then that row. */
#include "execute/execute.h"

enum { FOLDED_AT_ONCE = 64, MAX_THREADS = 1 << 18 };

bmx_status execute_norm(queue *q, const bmx_call *call) {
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
    const int64_t rows = max(1, min(divide_up(a->rows, FOLDED_AT_ONCE), MAX_THREADS / a->cols));
    if (rows == 1 && a->cols == 1)
        return execute_strided(q, &pass);
    bmx_call rest = pass;
    WORKSPACE(folded);
    rest.type = real_type(call->type);
    TRY(take_workspace(q, dense_operand(NULL, rest.type, rows, a->cols, rows), runs_by_rows(a),
                       &folded));
    pass.operand[BMX_C] = rest.operand[BMX_A] = folded.view;
    TRY(execute_strided(q, &pass));
    return execute_norm(q, &rest);
}
