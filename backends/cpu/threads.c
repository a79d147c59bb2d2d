#include "cpu/threads.h"

#include "cpu/callers.h"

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

void quieten(const bmx_device *library) {
    if (!library->stop_threads)
        return;
    /* OpenBLAS's own handler does this, but not in a fork that began before it was loaded. */
    library->stop_threads();
    /* A solve takes the lock on OpenBLAS's buffers, and so waits for any thread that jumped into a
     * small call and lost its core while it held that lock. */
    double one = 1;
    const bmx_operand number = {.buffer = &one, .ld = 1, .type = BMX_F64};
    const bmx_call solve = {.routine = BMX_TRSV,
                            .type = BMX_F64,
                            .layout = BMX_COL_MAJOR,
                            .uplo = BMX_LOWER,
                            .transa = BMX_NO_TRANS,
                            .diag = BMX_UNIT,
                            .n = 1,
                            .operand = {[BMX_A] = number, [BMX_C] = number}};
    (library->integer_size == 8 ? call_cblas_64 : call_cblas)(
        library->functions[BMX_VARIANT(BMX_TRSV, BMX_F64)], &solve);
}
