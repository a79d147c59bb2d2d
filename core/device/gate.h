/* fork waits for the calls that are inside a CPU library: OpenBLAS hangs if it stops its threads
 * for a fork in the middle of one. */
#ifndef DEVICE_GATE_H
#define DEVICE_GATE_H

/* Straight after loading a library, so that our fork handler runs before the library's own. */
void gate_install(void);

void gate_enter(void);
void gate_leave(void);

#endif
