/* Taking a part of a problem to where it is best done. */
#ifndef LAPACK_PARTS_H
#define LAPACK_PARTS_H

#include "lapack/engine.h"

typedef void (*algorithm)(engine *e, lapack_call *call);

/* On this engine; but a streamed one sends a part that fits to the device whole. The host's arrays
 * change only once that is done there, and a failure leaves them as they were. */
void run_part(engine *e, algorithm method, lapack_call *call);

/* The same, but a resident engine has the vendor or the host do it. It has no B. */
void run_panel(engine *e, algorithm method, lapack_call *call);

/* The width of the panel that starts on the diagonal of `a`, after `done` columns; 0 at the end.
 * The first is at most half, so that a panel can be factored by the same algorithm. */
int64_t panel_width(const engine *e, bmx_operand a, int64_t done);

#endif
