/* A copy for elements that this core will not read again. */
#ifndef TRANSFER_STREAM_COPY_H
#define TRANSFER_STREAM_COPY_H

#include "routine/operand.h"

/* As copy_stored, but long columns are written past the caches. */
void stream_copy(const bmx_operand *to, const bmx_operand *from);

#endif
