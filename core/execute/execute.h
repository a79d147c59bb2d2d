/* Runs a call whose operands are on the queue's device: as a vendor's routine where the views can
 * be made to fit one, and else with our kernels. */
#ifndef EXECUTE_EXECUTE_H
#define EXECUTE_EXECUTE_H

#include "device/pool.h"
#include "routine/call.h"

/* The call is normalised. */
bmx_status execute(queue *q, const bmx_call *call);

/* BLAS ignores the imaginary parts of a Hermitian diagonal; some libraries spread their NaNs. */
bmx_status clear_imaginary_diagonal(queue *q, const bmx_operand *c);

/* Whether the queue's holder allows the call to be emulated, and its device would gain. */
bool suits_emulation(const queue *q, const bmx_call *call);

/* The rest is for this folder. */

bmx_status execute_level1(queue *q, const bmx_call *call);
bmx_status execute_product(queue *q, const bmx_call *call);
bmx_status execute_plain_product(queue *q, const bmx_call *call);
bmx_status execute_emulated(queue *q, const bmx_call *call);
bmx_status execute_strided(queue *q, const bmx_call *call);
bmx_status execute_batch(queue *q, const bmx_call *call);
bmx_status execute_norm(queue *q, const bmx_call *call);
bmx_status execute_reflection(queue *q, const bmx_call *call);
/* In single precision, on converted copies of the operands of half precision. */
bmx_status execute_widened(queue *q, const bmx_call *call, int slot);
bmx_status execute_resident_product(queue *q, const bmx_call *call);
/* The product goes to a workspace, and our kernel then applies the factors. */
bmx_status execute_through_workspace(queue *q, const bmx_call *call);
bmx_status execute_copy(queue *q, bmx_operand from, bmx_operand to);
bmx_status execute_parts(queue *q, const bmx_call *call,
                         int (*cut)(const bmx_call *, bmx_call[MAX_PARTS]));

/* Without a vendor's routine, such a product goes through a workspace. */
static inline bool is_gemmt(const bmx_call *call) {
    return call->operation == BMX_OP_MULTIPLY && form_of(call) == FORM_MATRIX &&
           call->operand[BMX_C].structure;
}

/* The slot of a factor that lies in the call's own output, or 0. */
int endangered_factor(const bmx_call *call);
bmx_status execute_on_saved_factor(queue *q, const bmx_call *call, int factor);

/* Device memory for a copy of an operand. It goes back to the pool at the end of the block. */
typedef struct {
    queue *queue;
    block *block;
    bmx_operand view;
} workspace;

void give_workspace(const workspace *w);
#define WORKSPACE(name) __attribute__((cleanup(give_workspace))) workspace name = {0}
/* The view is dense and not conjugated. */
bmx_status take_workspace(queue *q, bmx_operand like, bool by_rows, workspace *w);
/* By columns, for a faster method, which is not worth evicting a Mat or failing. */
bool take_spare_workspace(queue *q, bmx_operand like, workspace *w);
bool take_spare_bytes(queue *q, int64_t bytes, workspace *w);

/* Rewrites a product so that as many operands as possible fit BLAS. */
typedef struct {
    bmx_call views;         /* the same computation */
    bmx_call stored;        /* what `vendor` points to */
    bmx_vendor_call vendor; /* if there is nothing to copy */
    int to_copy;      /* the slot of an operand that must be copied first, or NOTHING_TO_COPY */
    bool by_rows;     /* how that copy must lie */
    bool is_hopeless; /* a copy would cost as much as the product */
} lowering;

enum { NOTHING_TO_COPY = -1 };

void lower_product(const bmx_call *call, lowering *result);
/* Whether the vendor can take a lowered product with no copy. */
bool vendor_takes(const queue *q, const lowering *lowered);
/* Runs such a product by the backend's best method. */
bmx_status execute_lowered(queue *q, const lowering *lowered);

#endif
