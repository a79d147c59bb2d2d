/* What the solvers export for the blasmux command of the same build. */
#ifndef SOLVER_WORKSPACE_H
#define SOLVER_WORKSPACE_H

#include <blasmux/solver.h>

#include <stdbool.h>

/* As bmx_market_load_csr, but it refuses a header at once if the matrix would leave no
 * memory for b, x and the solver's own vectors. */
BMX_API bmx_status bmx_private_load_system(bmx_ctx *ctx, const char *path, bmx_type type,
                                           bool is_bicgstab, bmx_preconditioner preconditioner,
                                           bmx_csr **made);

#endif
