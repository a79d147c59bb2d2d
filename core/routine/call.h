/* Calls in view form, where `operation` and the operands' views say what to compute. `routine`
 * then only says which level of BLAS suits the call. */
#ifndef ROUTINE_CALL_H
#define ROUTINE_CALL_H

#include "routine/operand.h"
#include "routine/routine.h"

static const bmx_factor ZERO = {.is_real = true};
static const bmx_factor ONE = {.re = 1, .is_real = true};

static inline routine_form form_of(const bmx_call *call) {
    return routine_table[call->routine].form;
}

static inline bool has_operand(const bmx_call *call, int slot) {
    return call->operand[slot].type != 0;
}

static inline bool has_resident_factor(const bmx_call *call) {
    return has_operand(call, BMX_ALPHA) || has_operand(call, BMX_BETA);
}

static inline bool is_reduction(const bmx_call *call) {
    return call->operation >= BMX_OP_DOT && call->operation <= BMX_OP_NORM_INF;
}

static inline bool is_matrix_norm(const bmx_call *call) {
    return call->operation >= BMX_OP_NORM_MAX && call->operation <= BMX_OP_NORM_INF;
}

static inline bool is_batch(const bmx_call *call) {
    return call->operand[BMX_C].batch_count > 0;
}

static inline bool has_half_operand(const bmx_call *call) {
    return is_half(call->operand[BMX_A].type) || is_half(call->operand[BMX_C].type);
}

static inline bool is_triangular(const bmx_call *call) {
    return call->operation == BMX_OP_TRI_MULTIPLY || call->operation == BMX_OP_TRI_SOLVE;
}

static inline bool is_rank_update(const bmx_call *call) {
    return call->operation == BMX_OP_RANK_K || call->operation == BMX_OP_RANK_2K;
}

/* Whether the call multiplies matrices or vectors, or solves with one. */
static inline bool is_product(const bmx_call *call) {
    return call->operation >= BMX_OP_MULTIPLY;
}

/* If not, its operands must fit the device. Partial sums of half precision would be rounded more
 * than once. */
static inline bool can_be_cut(const bmx_call *call) {
    return is_product(call) ? !has_half_operand(call) : call->operation < BMX_OP_NORM_MAX;
}

/* `slot` is BMX_ALPHA or BMX_BETA. A factor that lives in an operand equals no number. */
static inline bool factor_is(const bmx_call *call, int slot, double value) {
    const bmx_factor *factor = slot == BMX_ALPHA ? &call->alpha : &call->beta;
    return !has_operand(call, slot) && !factor->invert && factor->re == value && factor->im == 0;
}

bool reads_operand(const bmx_call *call, int slot);

static inline bool writes_operand(const bmx_call *call, int slot) {
    const bmx_operation op = call->operation;
    return slot == BMX_C || (op == BMX_OP_MAKE_REFLECTOR && slot < BMX_C) ||
           (slot == BMX_B && (op == BMX_OP_SWAP || op == BMX_OP_ROT || op == BMX_OP_ROTM));
}

/* The same computation on the transposes, or the conjugates, of everything. Only a general
 * product changes A and B round; for the rest, the caller tracks the side. */
void transpose_call(bmx_call *call);
void conjugate_call(bmx_call *call);
void conjugate_alpha(bmx_call *call);
void negate_alpha(bmx_call *call);

bmx_call copy_call(bmx_operand from, bmx_operand to);
/* C = beta C, with the beta of `call`, or its alpha if it is triangular. */
bmx_call scaling_call(const bmx_call *call);
/* C = alpha a b + beta c, at the level and with the factors of `like`. */
bmx_call product_call(const bmx_call *like, bmx_operand a, bmx_operand b, bmx_operand c);
/* Makes beta 1, for the later terms of a sum. */
void accumulate(bmx_call *call);

/* BLAS's special cases. Gives the 0, 1 or 2 calls that do the work of `call`: none is empty,
 * unless it is a reduction, and no product has an alpha of 0 or a beta that is not finite. */
int settle(const bmx_call *call, bmx_call steps[2]);

/* Cuts a product across its longest side into calls to be run in order. Gives their number. */
enum { MOST_PARTS = 4 };
int split(const bmx_call *call, bmx_call parts[MOST_PARTS]);
/* The same, but always through the triangle of a triangular call. */
int split_triangle(const bmx_call *call, bmx_call parts[MOST_PARTS]);

#endif
