/* Standing in for the program: its signals come to us, and our parent watches us for its state. */
#ifndef TOOLS_RUN_SIGNALS_H
#define TOOLS_RUN_SIGNALS_H

#include "run/witness.h"

#include <sys/resource.h>

/* Passes signals on, and stops when the program does. Gives its status once it has ended. Every
 * signal must be blocked. */
int relay_signals(pid_t program, witness *w, struct rusage *usage);

/* Lets a blocked signal have its default effect on us. */
void raise_default(int number);

#endif
