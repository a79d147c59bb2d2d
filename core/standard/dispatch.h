/* Where the standard interfaces send their calls, and what they do when that fails. */
#ifndef STANDARD_DISPATCH_H
#define STANDARD_DISPATCH_H

#include "route/router.h"
#include "standard/entry.h"

/* Always gives an open device: the CPU if need be, after saying why once. In strict mode, or with
 * no CPU library either, it aborts instead. */
choice choose_device(binding *b, const bmx_call *call);
/* The same, for a call that the manual leaves to the CPU. */
choice choose_host(binding *b, const char *reason);
/* The same, for a device that has just failed with the thread's error. */
choice fall_back(binding *b, const device *failed);
_Noreturn void give_up(void);

/* Replaces BLASMUX_BACKEND. No other thread may be inside a call. */
bmx_status select_backends(const char *text);

/* Reports an invalid argument to xerbla. `position` is in Fortran's list; 0 for the layout. */
void report_invalid(const bmx_call *call, int position, bool is_fortran);

/* After a call on a device: the floating-point flags that it should raise. */
int flags_of_result(const bmx_call *call);

#endif
