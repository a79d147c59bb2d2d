/* Where the standard interfaces send their calls, and what they do when that fails. */
#ifndef STANDARD_DISPATCH_H
#define STANDARD_DISPATCH_H

#include "route/router.h"
#include "standard/entry.h"

const bmx_family *family_of(family symbols);

/* Always gives an open device: the CPU if need be, after saying why once. In strict mode, or with
 * no CPU library either, it aborts instead. */
choice choose_device(family symbols, const bmx_call *call);
/* The same, for a device that has just failed with the thread's error. */
choice fall_back(family symbols, const device *failed);
_Noreturn void give_up(void);

/* Replaces BLASMUX_BACKEND. No other thread may be inside a call. */
bmx_status select_backends(const char *text);

/* Reports an invalid argument to xerbla. `position` is in Fortran's list; 0 for the layout. */
void report_invalid(const bmx_call *call, int position, caller interface);

/* After a call on a device. */
void raise_flags(const bmx_call *call);

#endif
