/* Element-wise operations and reductions. */
#include "execute/execute.h"

#include <math.h>

/* Whether the slot holds one of the vectors or matrices, not a result or rotm's parameters. */
static bool is_array(const bmx_call *call, int slot) {
    return has_operand(call, slot) && !(slot == BMX_C && is_reduction(call)) &&
           !(slot == BMX_A && call->operation == BMX_OP_ROTM);
}

static const bmx_operand *leader(const bmx_call *call) {
    return &call->operand[is_reduction(call) ? BMX_A : BMX_C];
}

static bool all_arrays(const bmx_call *call, bool (*holds)(const bmx_operand *)) {
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (is_array(call, slot) && !holds(&call->operand[slot]))
            return false;
    return true;
}

static void change_arrays(bmx_call *call, bmx_operand (*change)(bmx_operand)) {
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        if (is_array(call, slot))
            call->operand[slot] = change(call->operand[slot]);
}

static bool is_one_run(const bmx_operand *a) {
    return a->packing == BMX_DENSE && a->structure == BMX_GENERAL && is_full(a) &&
           (a->cols == 1 || a->col_stride == a->rows * a->row_stride);
}

static bmx_operand flattened(bmx_operand a) {
    a.rows *= a.cols;
    a.cols = 1;
    a.kl = a.ku = BMX_WHOLE;
    a.row_stride = a.rows == 1 ? 1 : a.row_stride;
    a.col_stride = 0;
    return a;
}

static bmx_operand turned_round(bmx_operand a) {
    return flattened(rows_reversed(a));
}

static bool runs_backwards(const bmx_operand *a) {
    return a->row_stride < 0;
}

static bool runs_forwards(const bmx_operand *a) {
    return a->row_stride > 0;
}

static void drop_conjugates(bmx_call *call) {
    bmx_operand *a = &call->operand[BMX_A], *b = &call->operand[BMX_B];
    if (!is_reduction(call) && call->operand[BMX_C].conjugate) {
        conjugate_call(call);
    } else if (call->operation == BMX_OP_DOT && b->conjugate) {
        const bmx_operand first = *a;
        *a = *b;
        *b = first;
    } else if (is_reduction(call) && call->operation != BMX_OP_DOT) {
        a->conjugate = false;
    }
}

/* Libraries skip the multiplication, or clear the vector, for some factors of scal. */
static bool has_plain_factors(const bmx_call *call) {
    const double size = fabs(call->alpha.re) + fabs(call->alpha.im);
    if (has_resident_factor(call) || call->alpha.invert)
        return false;
    if (call->operation == BMX_OP_SCAL)
        return size > 0 && isfinite(size);
    if (call->operation == BMX_OP_ROTM)
        return call->operand[BMX_A].row_stride == 1;
    return call->operation != BMX_OP_ROT || call->beta.im == 0;
}

/* The arrays are flattened. */
static bmx_status run_flattened(queue *q, const bmx_call *call) {
    if (!all_arrays(call, runs_forwards) || is_empty(leader(call)) || !has_plain_factors(call) ||
        call->operand[BMX_C].conjugate)
        return execute_strided(q, call);
    bmx_vendor_call vendor = {args_of(call), .stored = call};
    vendor.args.routine = matching_routine(call, FORM_VECTOR);
    vendor.args.n = leader(call)->rows;
    for (int slot = BMX_A; slot <= BMX_C; slot++)
        vendor.args.operand[slot] = argument_of(
            &call->operand[slot], is_array(call, slot) ? call->operand[slot].row_stride : 1);
    return vendor_can_run(q, &vendor) ? queue_run_vendor(q, &vendor) : execute_strided(q, call);
}

static bool is_plain_column(const bmx_operand *a) {
    return a->cols == 1 && a->rows > 1 && a->row_stride > 0 && !a->conjugate && is_one_run(a);
}

bmx_status execute_level1(queue *q, const bmx_call *given) {
    if (all_arrays(given, is_plain_column) && given->operation != BMX_OP_FILL)
        return run_flattened(q, given);
    bmx_call call = *given;
    if (runs_by_rows(leader(&call)))
        change_arrays(&call, transposed);
    if (!all_arrays(&call, is_one_run) || call.operation == BMX_OP_FILL)
        return execute_strided(q, &call);
    change_arrays(&call, flattened);
    if (!is_search(&call) && all_arrays(&call, runs_backwards))
        change_arrays(&call, turned_round);
    drop_conjugates(&call);
    return run_flattened(q, &call);
}
