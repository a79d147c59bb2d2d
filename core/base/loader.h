#ifndef BASE_LOADER_H
#define BASE_LOADER_H

#include <stdbool.h>

/* Whether the thread is in a constructor or destructor that dlopen or dlclose runs, and so holds
 * the loader's lock. It walks the stack, which takes microseconds. */
bool is_inside_loader(void);
/* The same for dlclose alone, which has chosen the libraries that will go, whoever opens them now.
 */
bool is_inside_dlclose(void);

/* Under that lock no object is half loaded or about to go. A thread may take it twice. It comes
 * before any lock of ours that a constructor's calls may need. */
void with_loader_lock(void (*work)(void *context), void *context);

#endif
