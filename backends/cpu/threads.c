#include "cpu/threads.h"

#include <dlfcn.h>
#include <stdlib.h>

int kernel_threads(void) {
    const int cores = services->usable_cores();
    const char *limit = getenv("OMP_NUM_THREADS");
    const long wanted = limit ? strtol(limit, NULL, 10) : 0;
    return wanted > 0 && wanted < cores ? (int)wanted : cores;
}

static bool user_set_threads(void) {
    return getenv("OPENBLAS_NUM_THREADS") || getenv("GOTO_NUM_THREADS") ||
           getenv("OMP_NUM_THREADS");
}

void adopt_threads(bmx_device *library, const bmx_family *family) {
    int (*get_threads)(void) = symbol_of(library->handle, family, "openblas_get_num_threads");
    void (*set_threads)(int) = symbol_of(library->handle, family, "openblas_set_num_threads");
    if (get_threads && set_threads && get_threads() > services->rank_cores() && !user_set_threads())
        set_threads(services->rank_cores());
    library->stop_threads = dlsym(library->handle, "blas_thread_shutdown_");
    library->count_threads =
        get_threads ? get_threads : (int (*)(void))dlsym(library->handle, "MKL_Get_Max_Threads");
    library->max_threads = kernel_threads();
}

int library_threads(const bmx_device *library) {
    const int now = library->count_threads ? library->count_threads() : library->max_threads;
    return now < library->max_threads ? now : library->max_threads;
}
