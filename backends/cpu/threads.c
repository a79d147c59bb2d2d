#include "cpu/threads.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>

static int share = CPU_SETSIZE;

void (*announce_library)(void);

void start_host(int cores, void (*on_load)(void)) {
    announce_library = on_load;
    share = cores;
}

int own_cores(void) {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return cores < share ? cores : share;
}

static bool user_set_threads(void) {
    return getenv("OPENBLAS_NUM_THREADS") || getenv("GOTO_NUM_THREADS") ||
           getenv("OMP_NUM_THREADS");
}

void adopt_threads(bmx_device *library, const bmx_family *family) {
    int (*get_threads)(void) = symbol_of(library->handle, family, "openblas_get_num_threads");
    void (*set_threads)(int) = symbol_of(library->handle, family, "openblas_set_num_threads");
    if (get_threads && set_threads && get_threads() > share && !user_set_threads())
        set_threads(share);
    library->stop_threads = dlsym(library->handle, "blas_thread_shutdown_");
}
