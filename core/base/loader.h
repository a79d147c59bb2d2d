#ifndef BASE_LOADER_H
#define BASE_LOADER_H

#include <stdbool.h>

/* Whether the thread is in a constructor or destructor that dlopen or dlclose runs, and so holds
 * the loader's lock. It walks the stack, which takes microseconds. */
bool is_inside_loader(void);

#endif
