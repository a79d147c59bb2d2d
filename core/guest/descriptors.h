/* A program may close every descriptor, a driver's too, and reuse the numbers for its files. */
#ifndef GUEST_DESCRIPTORS_H
#define GUEST_DESCRIPTORS_H

#include <stdbool.h>

/* A driver's file must not become the program's closed stdout. Between these two, stand-ins that
 * can be neither read nor written hold those of 0 to 2 that are free. The result has a bit for
 * each. */
unsigned fill_standard_descriptors(void);
void free_standard_descriptors(unsigned filled);

/* Once a device is open: notes the drivers' device files, and has the known drivers leave all
 * descriptors alone from when those are gone. */
void watch_driver_descriptors(void);
/* It takes a system call. */
bool are_driver_descriptors_closed(void);

#endif
