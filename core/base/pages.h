/* Large arrays on the host. Fresh pages cost nothing until they are written, whereas calloc may
 * clear used ones. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stdint.h>

/* NULL if there is no memory. */
void *take_zeros(int64_t bytes);
void give_zeros(void *zeros, int64_t bytes);

#endif
