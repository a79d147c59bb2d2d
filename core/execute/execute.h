/* Runs a call whose operands are on the lane's device: as a vendor's routine where the views can
 * be made to fit one, and else with our kernels. */
#ifndef EXECUTE_EXECUTE_H
#define EXECUTE_EXECUTE_H

#include "device/pool.h"
#include "routine/call.h"

/* The call is settled. */
bmx_status execute(lane *l, const bmx_call *call);

/* The rest is for this folder. */

bmx_status execute_level1(lane *l, const bmx_call *call);
bmx_status execute_product(lane *l, const bmx_call *call);
bmx_status execute_strided(lane *l, const bmx_call *call);
bmx_status execute_batch(lane *l, const bmx_call *call);
bmx_status execute_norm(lane *l, const bmx_call *call);
bmx_status execute_reflection(lane *l, const bmx_call *call);
/* In single precision, on converted copies of the operands of half precision. */
bmx_status execute_widened(lane *l, const bmx_call *call);
bmx_status execute_resident_product(lane *l, const bmx_call *call);
/* The product goes to a workspace, and our kernel then applies the factors. */
bmx_status execute_through_workspace(lane *l, const bmx_call *call);
bmx_status execute_copy(lane *l, bmx_operand from, bmx_operand to);
bmx_status execute_parts(lane *l, const bmx_call *call,
                         int (*cut)(const bmx_call *, bmx_call[MOST_PARTS]));

/* Without a vendor's routine, such a product goes through a workspace. */
static inline bool is_gemmt(const bmx_call *call) {
    return call->operation == BMX_OP_MULTIPLY && form_of(call) == FORM_MATRIX &&
           call->operand[BMX_C].structure;
}

/* The slot of a factor that lies in the call's own output, or 0. */
int endangered_factor(const bmx_call *call);
bmx_status execute_on_saved_factor(lane *l, const bmx_call *call, int factor);

/* Room for a copy of `like`: by columns, not conjugated. */
bmx_status take_workspace(lane *l, const bmx_operand *like, bmx_operand *workspace, block **room);

/* Rewrites a product so that as many operands as possible fit BLAS. */
typedef struct {
    bmx_call views;         /* the same computation */
    bmx_call stored;        /* what `vendor` points to */
    bmx_vendor_call vendor; /* if nothing is a misfit */
    int misfit;             /* the slot of an operand that must be copied first, or NO_MISFIT */
    bool by_rows;           /* how that copy must lie */
    bool is_hopeless;       /* a copy would cost as much as the product */
} lowering;

enum { NO_MISFIT = -1 };

void lower_product(const bmx_call *call, lowering *result);
/* Whether the vendor can take a lowered product with no copy. */
bool vendor_takes(const lane *l, const lowering *lowered);
/* Runs such a product by the backend's best method. */
bmx_status execute_lowered(lane *l, const lowering *lowered);

#endif
