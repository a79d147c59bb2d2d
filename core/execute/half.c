/* Half precision where the backend has no arithmetic for it. */
#include "execute/execute.h"

static bmx_status run_on_wide_copies(lane *l, const bmx_call *call, block *rooms[3]) {
    bmx_call wide = *call;
    for (int slot = BMX_A; slot <= BMX_C; slot++) {
        const bmx_operand *half = &call->operand[slot];
        const bool by_rows = runs_by_rows(half);
        bmx_operand like = by_rows ? transposed(*half) : *half, copy;
        if (!is_half(half->type))
            continue;
        like.type = BMX_F32;
        TRY(take_workspace(l, &like, &copy, &rooms[slot]));
        wide.operand[slot] = by_rows ? transposed(copy) : copy;
        if (reads_operand(call, slot))
            TRY(execute_copy(l, *half, wide.operand[slot]));
    }
    TRY(execute(l, &wide));
    return rooms[BMX_C] ? execute_copy(l, wide.operand[BMX_C], call->operand[BMX_C]) : BMX_OK;
}

bmx_status execute_widened(lane *l, const bmx_call *call) {
    block *rooms[3] = {NULL, NULL, NULL};
    const bmx_status status = run_on_wide_copies(l, call, rooms);
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        pool_give_after(l, rooms[slot]);
    return status;
}
