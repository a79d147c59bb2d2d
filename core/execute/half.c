/* Half precision where the backend has no arithmetic for it. */
#include "execute/execute.h"

/* The operands before `slot` are wide already. */
bmx_status execute_widened(queue *q, const bmx_call *call, int slot) {
    while (slot <= BMX_C && !is_half(call->operand[slot].type))
        slot++;
    if (slot > BMX_C)
        return execute(q, call);
    const bmx_operand half = call->operand[slot];
    bmx_call wide = *call;
    WORKSPACE(copy);
    wide.operand[slot].type = BMX_F32;
    TRY(take_workspace(q, wide.operand[slot], runs_by_rows(&half), &copy));
    wide.operand[slot] = copy.view;
    if (reads_operand(call, slot))
        TRY(execute_copy(q, half, copy.view));
    TRY(execute_widened(q, &wide, slot + 1));
    return slot == BMX_C ? execute_copy(q, copy.view, half) : BMX_OK;
}
