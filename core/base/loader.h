/* The loader's lock, which dlopen and dlclose hold while they run constructors and destructors. */
#ifndef BASE_LOADER_H
#define BASE_LOADER_H

#include <stdbool.h>

/* Whether this thread holds it. */
bool is_inside_loader(void);

/* Under it no object is half loaded or about to go. A thread may take it twice. It comes before any
 * lock of ours that a constructor's calls may need. */
void with_loader_lock(void (*work)(void *context), void *context);

#endif
