/* A scripted clock, which the whole process reads in place of the system's. Time passes only where
 * a thread spends it. */
#ifndef ROUTING_CLOCK_H
#define ROUTING_CLOCK_H

double scripted_now(void);
/* Inside run_callers, others run meanwhile. */
void spend(double seconds);

/* Each on its own thread, but only one runs at a time: the one whose spending ends first. So they
 * overlap by the clock, and always in the same order. */
void run_callers(void (*caller)(void), int count);

#endif
