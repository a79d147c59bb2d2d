/* A library that calls BLAS as it is loaded and unloaded, and leaves work queued between. */
#include "product.h"

enum { THREADED_ORDER = 300 };

__attribute__((constructor)) static void arrive(void) {
    check_product(THREADED_ORDER);
    puts("arrived");
}

BMX_API void work(void) {
    abandon_work();
}

__attribute__((destructor)) static void depart(void) {
    check_product(THREADED_ORDER);
    puts("departed");
}
