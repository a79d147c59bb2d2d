#include "binding/lapack.h"

#include <dlfcn.h>

/* RTLD_NEXT goes by the caller's address, so this is no tail call. A failed search must not show in
 * the program's dlerror. */
void *bmx_private_next_lapack(const char *name) {
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        dlerror();
    return found;
}
