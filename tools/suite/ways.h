/* The ways to run a problem. */
#ifndef SUITE_WAYS_H
#define SUITE_WAYS_H

#include "private.h"
#include "suite/cases.h"

#include <blasmux.h>

typedef enum {
    BY_CBLAS,
    BY_CBLAS_64,
    BY_FORTRAN,
    BY_MATS,
    BY_MATS_WITH_SCALARS,
    BY_VENDOR,
    WAYS
} way;

extern const char *const way_names[WAYS];

/* BMX_ERR_UNSUPPORTED where the way cannot express the problem. The standard interfaces must
 * already point at the context's backend. */
bmx_status run_problem(problem *p, way how, bmx_ctx *ctx);

/* blasmux's own standard function. */
bmx_function standard_function(const problem *p, way how);

/* A problem's arrays as Mats, guards and all. */
typedef struct {
    bmx_mat wholes[3], views[3], factors;
    bmx_scalar alpha, beta;
} mats;

bmx_mat with_structure(const array *a, bmx_mat mat);
bool mats_can_express(const problem *p);
bmx_status wrap_problem(const problem *p, bool with_scalars, mats *m);
bmx_status call_on_mats(const problem *p, const mats *m, bmx_ctx *ctx);
bmx_status call_on_sparse(const problem *p, const mats *m, bmx_ctx *ctx);
bmx_status free_mats(mats *m);

/* A problem's arrays on a device, for its vendor's routine. The core takes no part. */
typedef struct {
    raw_device device;
    bmx_args call;
} vendor_copy;

bmx_status vendor_allocate(const problem *p, bmx_ctx *ctx, vendor_copy *copy);
bmx_status vendor_upload(const problem *p, const vendor_copy *copy, int slot);
/* It waits. */
bmx_status vendor_download(const problem *p, const vendor_copy *copy, int slot);
void vendor_free(vendor_copy *copy);

#endif
