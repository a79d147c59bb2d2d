/* Drivers start threads, open files, install signal handlers and run compilers, as if the process
 * were theirs. We let them do that on a thread of our own, while the caller waits. */
#ifndef GUEST_DRIVER_H
#define GUEST_DRIVER_H

#include <blasmux/base.h>

typedef bmx_status (*driver_work)(void *context);

typedef enum {
    /* These two stay on the caller's thread, if that has the stack. */
    ONE_LAUNCH, /* or any other step that needs nothing but the stack */
    WHOLE_CALL, /* signals and exit wait for its end, and descriptors 0 to 2 are kept from the
                   driver */
    FIRST_USE   /* of anything for which the driver may have to set itself up */
} driver_use;

bmx_status call_driver(driver_work work, void *context, driver_use use);

/* Drivers abort where they cannot start their threads or get memory, so ask before loading one. */
bmx_status check_limits_for_driver(void);

#endif
