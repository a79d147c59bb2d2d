#include "base/loader.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <stddef.h>
#include <sys/auxv.h>

enum { MAX_FRAMES = 128 };

static const struct link_map *object_at(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

/* At start-up the loader runs constructors without its lock, and no C library lies beneath it. */
bool is_inside_loader(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as an integer
    const struct link_map *loader = object_at((void *)getauxval(AT_BASE));
    const struct link_map *libc = object_at(gnu_get_libc_version());
    void *frames[MAX_FRAMES];
    const int count = backtrace(frames, MAX_FRAMES);
    for (int at = 1; at < count; at++)
        if (object_at(frames[at - 1]) == loader && object_at(frames[at]) == libc)
            return true;
    return false;
}
