/* A native call while its arguments are gathered and checked. The first failure sticks: later
 * steps do nothing, and `submit` returns it. */
#ifndef NATIVE_REQUEST_H
#define NATIVE_REQUEST_H

#include "mat/storage.h"
#include "native/context.h"
#include "routine/call.h"

#include <blasmux/blas.h>

typedef struct {
    const char *function;
    bmx_ctx *ctx;
    bmx_status status;
    bmx_type operand_type;
    bmx_call call; /* its views are of the host's copies */
    bmx_args args; /* what BLAS would call it; mostly filled in only if that is wanted */
    storage *storages[BMX_OPERANDS];
    const char *names[BMX_OPERANDS];
    int64_t members[BMX_OPERANDS];
} request;

/* `routine` gives the operation and level; the operands' structures refine it. */
void request_start(request *r, const char *function, bmx_ctx *ctx, bmx_routine routine);

/* What an operand may be. Dense and general unless these say otherwise. */
enum {
    AS_GENERAL = 1 << BMX_GENERAL,
    AS_MIRRORED = 1 << BMX_SYMMETRIC | 1 << BMX_HERMITIAN,
    AS_TRIANGULAR = 1 << BMX_TRIANGULAR,
    OR_BAND = 1 << 4,
    OR_PACKED = 1 << 5,
    OF_OWN_TYPE = 1 << 6,            /* else it has the call's type, which the first operand sets */
    AS_VECTOR = AS_GENERAL | 1 << 7, /* it is taken as a column */
    OR_BATCH = 1 << 8,
    OR_HALF = 1 << 9, /* the call then computes in single precision */
    AS_ANY_STRUCTURE = AS_GENERAL | AS_MIRRORED | AS_TRIANGULAR
};

void take_mat(request *r, int slot, const char *name, const bmx_mat *mat, int allowed);
void take_side(request *r, bmx_side side);
/* Two matrices of one shape, or two vectors of one length however they lie. */
void take_pair(request *r, int first, const bmx_mat *x, int second, const bmx_mat *y, int allowed);
/* A 1x1 Mat for a real number or a sum, as the call's output. */
void take_result(request *r, const bmx_mat *result);
/* After the Mats. */
void take_factor(request *r, int slot, const char *name, const bmx_scalar *scalar,
                 bool must_be_real);

/* A macro, so that the message's arguments cost nothing where all is well. */
#define require(r, holds, ...)                                                                     \
    ((holds) || (r)->status != BMX_OK ? (void)0                                                    \
                                      : (void)((r)->status = fail(BMX_ERR_ARGUMENT, __VA_ARGS__)))
/* `because` names the operands that decide the shape. */
void require_shape(request *r, int slot, int64_t rows, int64_t cols, const char *because);

/* Refuses batches that do not match, a const output, and one that overlaps another operand. */
void check_outputs(request *r);
void check_apart(request *r, int output, int other);
/* Fills in the routine, flags and sizes that BLAS would call this, for traces and the router. */
void label_request(request *r);

bmx_status submit(request *r);

#endif
