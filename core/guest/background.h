/* Work with a driver that goes on while the program does. It comes in steps, and fork and exit wait
 * for the one that is under way. */
#ifndef GUEST_BACKGROUND_H
#define GUEST_BACKGROUND_H

#include <blasmux/base.h>

#include <stdbool.h>

/* On a new thread, which nobody joins. False if there is none. */
bool start_in_background(void *(*work)(void *), void *context);

/* For that thread. False, with nothing done, once the program is exiting. */
bool background_step(void (*step)(void *), void *context);

/* Whether a step may load a driver. */
bool may_load_in_background(void);

/* Before and after fork. */
void pause_background(void);
void resume_background(bool is_child);

/* Around work with a driver in the foreground, which exit waits for too. False, with no end to
 * come, once another thread is exiting. */
bool begin_driver_use(void);
void end_driver_use(void);

/* For exit. No step begins afterwards. */
void stop_background(void);
bool has_exit_begun(void);
/* Gives the error for a device. Another thread than exit's first waits a second for the process to
 * end, rather than go on in a CPU library that is being taken down. */
bmx_status refuse_for_exit(void);

#endif
